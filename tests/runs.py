"""Tiny corpora and settings, for tests that really train."""

import json
import subprocess
import sys

import numpy as np

from tfsumm.corpus.sample import generate

TINY = {"embedding_size": 8, "hidden_size": 8, "batch_size": 16, "embeddings": "random"}


def write_pairs(path, language, count, seed=1, target="summary"):
    items = generate(language, count, seed)
    pairs = ({"text": item["text"], "summary": item[target]} for item in items)
    path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    return path


def train_arguments(architecture, pairs, out, **settings):
    flags = (f"--set={key}={value}" for key, value in (TINY | settings).items())
    return [architecture, "--train", str(pairs), "--out", str(out), *flags]


def start(arguments, before="", **options):
    """`tfsumm ARGUMENTS` in a process of its own, after the Python in `before`."""
    code = f"{before}\nfrom tfsumm.__main__ import main\nmain()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], **pipes, **options)


def finish(process):
    """The exit code, the output and the messages."""
    try:
        output, messages = process.communicate(timeout=300)
    finally:
        process.kill()
    return process.returncode, output, messages


def metrics(run):
    path = run / "metrics.jsonl"
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def checkpoint(run, name="last"):
    """The arrays, and the progress without its clock."""
    with np.load(run / f"checkpoints/{name}.npz") as stored:
        arrays = dict(stored)
    return arrays, json.loads(arrays.pop("progress").item()) | {"seconds": 0}


def assert_same_arrays(run, other, name="last", tolerance=0.0):
    arrays, expected = checkpoint(run, name)[0], checkpoint(other, name)[0]
    assert arrays.keys() == expected.keys()
    for key, array in arrays.items():
        np.testing.assert_allclose(array, expected[key], tolerance, tolerance, err_msg=key)
