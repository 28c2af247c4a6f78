"""Checks that exports give the same answers on the TensorFlow that TF Serving is built on.

    python scripts/check_runtime.py PYTHON [MODEL...]

PYTHON is an interpreter with that TensorFlow. Every signature runs in its C++ loader and session,
as in the server. Without a MODEL: the shipped models, and new exports of the tests' stored runs.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from tfsumm import UserError, cli, shipped
from tfsumm.export import export
from tfsumm.inference.session import Session
from tfsumm.inference.versions import VOCABULARY, find_version, read_description
from tfsumm.inference.warmup import readable_texts
from tfsumm.text.vocabulary import Vocabulary

ROOT = Path(__file__).resolve().parents[1]


def differences(session: Session, version: Path, python: str, texts: list[str]) -> Iterator[str]:
    """Where `version`, in `python`'s C++ runtime, does not answer as `session` does here."""
    defaults = read_description(Path(session.name))["defaults"]
    for name, signature in session.signatures.items():
        options = {key: defaults[key] for key in set(signature.inputs) - {"text"}}
        flags = [f"--signature={name}", *(f"--int={key}={n}" for key, n in options.items())]
        command = [python, str(ROOT / "tests/cpp_runtime.py"), str(version), *flags, *texts]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            yield f"{name} fails: {done.stderr[-1000:]}"
            continue
        theirs = json.loads(done.stdout)
        inputs = {key: np.full(len(texts), n, np.int32) for key, n in options.items()}
        inputs["text"] = np.array([text.encode() for text in texts], object)
        for key, ours in session.predict(name, inputs).items():
            if not is_same(ours, np.array(theirs[key], ours.dtype)):
                yield f"{name} gives another {key}"


def is_same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.shape != theirs.shape:
        return False
    if ours.dtype == object:
        return [text.decode() for text in ours.flat] == list(theirs.flat)
    return np.allclose(ours, theirs, rtol=1e-5, atol=1e-5)


def servers_tensorflow() -> str:
    return re.findall(r"serving:(\d+\.\d+)", (ROOT / "serving/Dockerfile").read_text())[0]


def tensorflow_of(python: str) -> str:
    code = "from importlib.metadata import version; print(version('tensorflow'))"
    done = subprocess.run([python, "-c", code], capture_output=True, text=True, check=False)
    return done.stdout.strip() or "none"


def main(arguments: list[str]) -> int:
    parser = cli.Parser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", metavar="PYTHON")
    parser.add_argument("models", nargs="*", default=[], metavar="MODEL")
    given = parser.parse_args(arguments)
    found, wanted = tensorflow_of(given.python), servers_tensorflow()
    if not found.startswith(f"{wanted}."):
        raise UserError(f"{given.python} has TensorFlow {found}; give one that has {wanted}")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        runs = sorted(marker.parent for marker in ROOT.glob("tests/stored/*/*/run.json"))
        models = given.models or [
            *(shipped.FOLDER / name for name in shipped.NAMES.values()),
            *(export(run, Path(scratch, *run.parts[-2:])) for run in runs),
        ]
        for version in map(find_version, models):
            texts = [*readable_texts(Vocabulary.load(version / VOCABULARY)), ""]
            with closing(Session(version)) as session:
                faults = list(differences(session, version, given.python, texts))
            verdict = "; ".join(faults) or f"the same from {', '.join(sorted(session.signatures))}"
            print(f"{version} on TensorFlow {found} and {tensorflow_of(sys.executable)}: {verdict}")
            failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    cli.run(main)
