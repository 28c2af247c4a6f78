"""Clients that keep the server busy, and what they see of its answers and its memory."""

import base64
import itertools
import json
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.load.cases import Case
from benchmarks.load.server import ServerProcess
from tfsumm import shipped
from tfsumm.inference.backend import best_summaries
from tfsumm.inference.client import connect

GRPC_CLIENTS, REST_CLIENTS = 12, 4
BAD_EVERY = 20

Ask = Callable[[Case], tuple[str, str]]


def grpc_client(server: ServerProcess) -> Ask:
    """tfsumm's own, which has to ride out the restart by itself."""
    address = f"grpc://127.0.0.1:{server.ports[0]}"
    backends = {name: connect(f"{address}/{name}") for name in shipped.NAMES.values()}
    for backend in backends.values():  # as `tfsumm.load` begins
        backend.predict("describe", {"text": np.array([b""], object)})

    def ask(case: Case) -> tuple[str, str]:
        inputs = {name: np.array([value], np.int32) for name, value in case.options.items()}
        inputs["text"] = np.array([case.text], object)
        reply = backends[case.model].predict(case.signature, inputs)
        return best_summaries(reply)[0].decode(), reply["status"][0].decode()

    return ask


def rest_client(server: ServerProcess) -> Ask:
    """Plain HTTP. It tries again only for the restart, so a call lost in the swap would show."""
    connection = server.http()

    def post(path: str, body: str) -> dict:
        connection.request("POST", path, body)
        response = connection.getresponse()
        reply = json.load(response)
        if response.status != 200:
            raise HTTPException(response.status, reply)
        return reply["predictions"][0]

    def ask(case: Case) -> tuple[str, str]:
        row = {"text": {"b64": base64.b64encode(case.text).decode()}, **case.options}
        body = json.dumps({"signature_name": case.signature, "instances": [row]})
        while True:
            was_restarting = server.restarting
            try:
                reply = post(f"/v1/models/{case.model}:predict", body)
            except (OSError, HTTPException):
                connection.close()
                if not (was_restarting or server.restarting):
                    raise
                time.sleep(0.2)
            else:
                return reply.get("summaries", [reply.get("summary")])[0], reply["status"]

    return ask


class Call(NamedTuple):
    kind: str
    protocol: str
    began: float
    seconds: float


class Load:
    """Clients that each send one text at a time, as fast as they are answered."""

    def __init__(
        self, server: ServerProcess, good: list[Case], bad: list[Case], requests: int
    ) -> None:
        self.server, self.good, self.bad, self.requests = server, good, bad, requests
        self.numbers = itertools.count()
        self.limit = float("inf")  # until the restart is over: a short run must not end before it
        self.calls: list[Call] = []
        self.failures: Counter[str] = Counter()
        clients = [("gRPC", grpc_client(server)) for _ in range(GRPC_CLIENTS)]
        clients += [("REST", rest_client(server)) for _ in range(REST_CLIENTS)]
        self.threads = [threading.Thread(target=self.send, args=c, daemon=True) for c in clients]
        for thread in self.threads:
            thread.start()

    def send(self, protocol: str, ask: Ask) -> None:
        while (number := next(self.numbers)) < self.limit:
            bad_count, place = divmod(number, BAD_EVERY)
            cases, index = (self.good, number - bad_count) if place else (self.bad, bad_count)
            case, began = cases[index % len(cases)], time.perf_counter()
            try:
                answer = ask(case)
            except Exception as error:
                answer = error
            self.calls.append(Call(case.kind, protocol, began, time.perf_counter() - began))
            if answer != case.expected:
                self.failures[f"{protocol}, {case.model}, {case.kind}: {answer!r:.200}"] += 1

    def steady(self, share: float) -> "Stretch":
        """Watches memory until `share` of the requests are answered, and a tenth more at least."""
        goal = max(int(share * self.requests), len(self.calls) + self.requests // 10)
        if share == 1:
            self.limit = goal
        began, samples = time.perf_counter(), []
        while len(self.calls) < goal or len(samples) < 4:
            samples.append((megabytes(self.server.process.pid), megabytes(os.getpid())))
            time.sleep(0.1)
        # The first quarter is left out: caches and thread stacks fill in it.
        _, early, _, late = (np.median(part, axis=0) for part in np.array_split(samples, 4))
        return Stretch(began, time.perf_counter(), early, late)


class Stretch(NamedTuple):
    began: float
    ended: float
    early: np.ndarray
    """Megabytes of the server and of the clients, in the second quarter."""
    late: np.ndarray
    """The same in the last quarter."""


def megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
