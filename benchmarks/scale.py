"""Large corpora and several workers: `python -m benchmarks.scale [PART...]`."""

import itertools
import json
import os
import random
import socket
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.common import (
    DATA,
    SUBJECTS,
    Cost,
    command,
    cost_of,
    read_pairs,
    scratch,
    start,
    training_rate,
    write_pairs,
)


def until_training(architecture: str, files: list[Path], out: Path) -> Cost:
    """From the command's start to its first step's checkpoint."""
    settings = ["--set=checkpoint_steps=1", "--set=embeddings=random"]
    process = start("train", architecture, "--train", *files, f"--out={out}", *settings)
    began = time.perf_counter()
    while not (out / "checkpoints/last.npz").exists():
        if process.poll() is not None:
            sys.exit(process.stderr.read())
        time.sleep(0.1)
    seconds = time.perf_counter() - began
    process.kill()
    return Cost(seconds, cost_of(process, -9).megabytes)


def preparing(folder: Path) -> None:
    files = sorted(DATA.glob("cnndm/train-*.jsonl.gz"))
    first, second = (until_training("summarunner", files, folder / out).seconds for out in "ab")
    print(f"cnndm/train, to the first step: {first:.0f} s; from the cache: {second:.0f} s")


def labelling(folder: Path) -> None:
    from tests.evaluation.test_oracle import ENGLISH, plain_loop
    from tfsumm.evaluation.oracle import greedy_selection

    cases = [(pair["text"].split("\n"), pair["summary"]) for pair in SUBJECTS[0].pairs()[:200]]
    labels, seconds = [], []
    for function in (partial(plain_loop, ENGLISH), greedy_selection):
        began = time.perf_counter()
        labels.append([function(*case) for case in cases])
        seconds.append(time.perf_counter() - began)
    same = labels[0] == labels[1]
    print(f"greedy labels: {seconds[0] / seconds[1]:.0f}x a plain loop; the same labels: {same}")


def shuffled(count: int) -> Iterator[dict[str, str]]:
    """Distinct pairs of LCSTS's size, each of two halves of real ones."""
    pairs, chance = list(read_pairs(DATA / "lcsts/train.jsonl.gz")), random.Random(0)
    for _ in range(count):
        a, b = chance.sample(pairs, 2)
        yield {
            key: a[key][: len(a[key]) // 2] + b[key][len(b[key]) // 2 :]
            for key in ("text", "summary")
        }


def millions(folder: Path) -> None:
    for count in (600_000, 2_400_000):
        corpus = write_pairs(folder / "shuffled.jsonl", shuffled(count))
        cost = until_training("gsm", [corpus], folder / str(count))
        print(f"{count:,} pairs, to the first step: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB")


def streaming(folder: Path) -> None:
    subject = SUBJECTS[0]
    command(*subject.train_arguments(folder, "model", max_steps=1, embeddings="random"))
    for count in (10_000, 100_000):
        pairs = itertools.islice(itertools.cycle(read_pairs(subject.corpus)), count)
        corpus = write_pairs(folder / "corpus.jsonl", pairs)
        cost = command("summarize", f"--model={folder / 'model'}", corpus)
        print(
            f"summarize on {count:,} articles: {cost.seconds:.0f} s, peak {cost.megabytes:.0f} MB"
        )


def scoring(folder: Path) -> None:
    predictions = DATA / "cnndm/outputs/see2017_pointer_gen_cov.jsonl.gz"
    cost = command("evaluate", DATA / "cnndm/test.jsonl.gz", f"--predictions={predictions}")
    print(f"evaluate on 11,490 predictions: {cost.seconds:.0f} s")


def workers(folder: Path) -> None:
    """Each worker is held to a core of its own, as if it were a machine."""
    cores = sorted(os.sched_getaffinity(0))
    for subject, count in itertools.product(SUBJECTS, (1, 2)):
        sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]}
        for each in sockets:
            each.close()
        out = f"{subject.name}-{count}"
        arguments = subject.train_arguments(folder, out, max_steps=40, embeddings="random")
        processes = [
            start(
                *arguments,
                env=os.environ
                | {
                    "TF_CONFIG": json.dumps(
                        {"cluster": cluster, "task": {"type": "worker", "index": index}}
                    )
                },
                preexec_fn=lambda core=cores[index]: os.sched_setaffinity(0, {core}),
            )
            for index in range(count)
        ]
        list(map(cost_of, processes))
        print(
            f"{subject.name}, {count} worker(s): {training_rate(folder / out):.0f} pairs a second"
        )


PARTS = {
    part.__name__: part for part in (preparing, labelling, millions, streaming, scoring, workers)
}


def main() -> None:
    with scratch() as folder:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](folder)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
