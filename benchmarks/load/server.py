"""The server under test, and the versions that are published to it."""

import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tfsumm import shipped
from tfsumm.inference.versions import find_version

PATIENCE_SECONDS = 300


class ServerProcess:
    """`tfsumm serve`, on the same ports each time that it is started."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.ports = folder, [0, 0]
        self.log: list[str] = []
        self.exit_codes: list[int] = []
        self.restarting = False
        self.process: subprocess.Popen[str] | None = None

    def start(self) -> None:
        flags = [f"--port={self.ports[0]}", f"--rest-port={self.ports[1]}"]
        command = [sys.executable, "-m", "tfsumm.serve", self.folder, *flags]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
        ports = []
        for line in self.process.stdout:
            self.log.append(line)
            if line.startswith(("serving ", "REST ")):
                ports.append(urlsplit(line.split()[-1]).port)
            if len(ports) == 2:
                break
        else:
            sys.exit(f"the server did not start:\n{''.join(self.log)}")
        self.ports = ports
        self.reader = threading.Thread(target=self.log.extend, args=(self.process.stdout,))
        self.reader.start()

    def stop(self) -> None:
        self.process.terminate()
        self.exit_codes.append(self.process.wait(PATIENCE_SECONDS))
        self.reader.join()

    def kill(self) -> None:
        if self.process:
            self.process.kill()

    def http(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.ports[1], timeout=PATIENCE_SECONDS)

    def get(self, path: str) -> dict:
        with closing(self.http()) as connection:
            connection.request("GET", f"/v1/models/{path}")
            return json.load(connection.getresponse())

    def serves_2_and_ignores_3(self, name: str) -> bool:
        states = {s["version"]: s["state"] for s in self.get(name)["model_version_status"]}
        default = self.get(f"{name}/metadata")["model_spec"]["version"]
        return default == "2" and states.get("3") == "END"


def publish(model: Path, version: int, broken: bool = False) -> None:
    partial = shutil.copytree(find_version(shipped.FOLDER / model.name), model / ".partial")
    if broken:
        shutil.rmtree(partial / "variables")
    partial.rename(model / str(version))


def swap(server: ServerProcess) -> bool:
    """Gives each model a version 2 and a broken 3, and removes 1 once 2 has taken over."""
    names, end = shipped.NAMES.values(), time.perf_counter() + PATIENCE_SECONDS
    for name in names:
        publish(server.folder / name, 2)
        publish(server.folder / name, 3, broken=True)
    while not all(map(server.serves_2_and_ignores_3, names)):
        if time.perf_counter() > end:
            return False
        time.sleep(0.2)
    for name in names:
        shutil.rmtree(server.folder / name / "1")
    return True
