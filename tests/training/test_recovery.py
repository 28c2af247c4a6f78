"""Real processes, really stopped."""

import signal
import time

import numpy as np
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
from tfsumm import UserError
from tfsumm.train import train

SETTINGS = {"max_steps": 120, "checkpoint_steps": 7, "replicas": 2, "patience": 0}

DIE_WHILE_WRITING = """
import os, tfsumm.files
flush, left = tfsumm.files.flush, {count}
def die(path):
    global left
    left -= path.name == {name!r}
    if not left:
        os.truncate(path, 100)
        os.kill(os.getpid(), 9)
    flush(path)
tfsumm.files.flush = die
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"


def stopped_by(number, arguments, run):
    """Sends the signal once the run has made some headway."""
    target = max((line["step"] for line in metrics(run)), default=0) + 10
    process = start(arguments, "import signal; signal.signal(2, signal.default_int_handler)")
    while process.poll() is None and not any(line["step"] >= target for line in metrics(run)):
        time.sleep(0.005)
    process.send_signal(number)
    return finish(process)


def test_a_run_that_is_broken_in_every_way_ends_as_an_unbroken_one(tmp_path, no_trial):
    pairs = write_pairs(tmp_path / "pairs.jsonl", "zh", 200, target="headline")
    run, unbroken = tmp_path / "run", tmp_path / "unbroken"
    arguments = ["train", *train_arguments("gsm", pairs, run, **SETTINGS)]

    assert stopped_by(signal.SIGKILL, arguments, run)[0] == -signal.SIGKILL
    for number, expected in ((signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)):
        code, _, messages = stopped_by(number, arguments, run)
        assert (code, "Traceback" in messages) == (expected, False)
        assert f"stopped at step {checkpoint(run)[1]['step']};" in messages
    code, _, messages = finish(start(arguments, FULL_DISK))
    assert (code, "File too large" in messages, "Traceback" in messages) == (2, True, False)
    for name, count in ((".last.npz.partial", 2), ("saved_model.pb", 1)):
        code, *_ = finish(start(arguments, DIE_WHILE_WRITING.format(name=name, count=count)))
        assert code == -signal.SIGKILL
    assert not (run / "saved_model/1").exists()

    resumed = train("gsm", pairs, run, **TINY, **SETTINGS)
    straight = train("gsm", pairs, unbroken, **TINY, **SETTINGS)
    for name in ("last", "best"):
        assert_same_arrays(run, unbroken, name)
        assert checkpoint(run, name)[1] == checkpoint(unbroken, name)[1]
    losses = {line["step"]: line["loss"] for line in metrics(run)}
    assert list(losses) == sorted(line["step"] for line in metrics(run))
    assert all(losses[line["step"]] == line["loss"] for line in metrics(unbroken))
    assert (resumed.export.name, resumed.scores[0].rouge1) == ("1", straight.scores[0].rouge1)
    assert not list(run.rglob("*.partial"))


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.jsonl", "en", 60)
    settings = TINY | {"learning_rate": 1e38, "checkpoint_steps": 1, "replicas": 1}
    with pytest.raises(UserError, match=r"stopped being finite.*lower learning_rate"):
        train("summarunner", pairs, tmp_path / "run", **settings)
    arrays, progress = checkpoint(tmp_path / "run")
    assert progress["step"] >= 1
    assert all(np.isfinite(array).all() for array in arrays.values())
