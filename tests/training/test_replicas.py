import json
import os
import socket
import time

import pytest

from tests.runs import (
    TINY,
    assert_same_arrays,
    checkpoint,
    finish,
    metrics,
    start,
    train_arguments,
    write_pairs,
)
from tfsumm.corpus.options import DEFAULTS
from tfsumm.training import runner
from tfsumm.training.job import Job
from tfsumm.training.run_folder import RunFolder

# 15 pairs train, in batches of 7, 7 and 1. Adadelta, as Adam would hide a wrongly scaled gradient.
SETTINGS = {
    "batch_size": 7,
    "dropout": 0,
    "optimizer": "adadelta",
    "learning_rate": 1,
    "warmup_steps": 0,
    "clip_norm": 0.2,
    "train_embeddings": True,
}


def fit(architecture, pairs, out, **settings):
    job = Job([pairs], [], DEFAULTS, RunFolder(out), None)
    resolved = job.settings({"architecture": architecture} | TINY | SETTINGS | settings)
    with job.run.claimed():
        runner.fit(job, resolved, job.run)
    return out


@pytest.fixture
def pairs(tmp_path):
    return write_pairs(tmp_path / "pairs.jsonl", "en", 16, target="headline")


@pytest.mark.parametrize(("architecture", "own"), [("summarunner", {}), ("gsm", {"sampling": 0})])
def test_one_replica_and_two_make_the_same_updates(pairs, tmp_path, architecture, own):
    one, two = (
        fit(architecture, pairs, tmp_path / str(n), replicas=n, epochs=2, **own) for n in (1, 2)
    )
    assert_same_arrays(one, two, tolerance=1e-5)
    assert max(line["gradient_norm"] for line in metrics(one)) > SETTINGS["clip_norm"]
    for key in ("loss", "gradient_norm", "validation_loss"):
        assert [line[key] for line in metrics(two)] == pytest.approx(
            [line[key] for line in metrics(one)], 1e-4
        )


@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_trains_as_float32_does(pairs, tmp_path, precision):
    runs = [
        fit("gsm", pairs, tmp_path / name, precision=name, epochs=2, replicas=1)
        for name in ("float32", precision)
    ]
    exact, mixed = ([line["validation_loss"] for line in metrics(run)] for run in runs)
    assert mixed[-1] < mixed[0]
    assert mixed == pytest.approx(exact, 0.01)


def start_workers(pairs, folder, epochs):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (a, b)]}
    return [
        start(
            [
                "train",
                *train_arguments(
                    "summarunner",
                    pairs,
                    folder / f"worker{index}",
                    epochs=epochs,
                    patience=0,
                    checkpoint_steps=4,
                    **SETTINGS,
                ),
            ],
            env=os.environ
            | {
                "TF_CONFIG": json.dumps(
                    {"cluster": cluster, "task": {"type": "worker", "index": index}}
                )
            },
        )
        for index in (0, 1)
    ]


def test_two_workers_killed_and_restarted_end_as_one_process_does(pairs, tmp_path):
    chief = tmp_path / "worker0"
    workers = start_workers(pairs, tmp_path, epochs=1000)
    try:
        while workers[0].poll() is None and len(metrics(chief)) < 3:
            time.sleep(0.005)
    finally:
        for worker in workers:
            worker.kill()
            worker.communicate()
    step = checkpoint(chief)[1]["step"]
    epochs = step // 3 + 3
    results = list(map(finish, start_workers(pairs, tmp_path, epochs)))
    assert [code for code, *_ in results] == [0, 0], results
    assert f"resuming from step {step}" in results[0][2]
    assert (chief / "saved_model/1/saved_model.pb").exists()
    assert not (tmp_path / "worker1").exists()
    alone = fit("summarunner", pairs, tmp_path / "alone", epochs=epochs, patience=0, replicas=1)
    assert_same_arrays(chief, alone, tolerance=1e-4)
