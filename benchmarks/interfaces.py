"""The command, gRPC, long inputs and start-up: `python -m benchmarks.interfaces`."""

import itertools
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import tfsumm
from benchmarks.common import (
    SECONDS,
    SUBJECTS,
    Subject,
    command,
    cost_of,
    in_fresh_process,
    python_rates,
    scratch,
    start,
    write_pairs,
)
from tfsumm.summarizer import MAX_TEXT_BYTES

CLIENTS = 8
CORPUS_SECONDS = 40


def grpc_load(subject: Subject, address: str, size: int) -> tuple[float, float, float]:
    """Texts a second, and the median and 99th-percentile milliseconds of a call of `size`."""
    texts = subject.texts()
    models = [tfsumm.load(address) for _ in range(CLIENTS)]
    began = time.perf_counter()

    def client(number: int) -> list[float]:
        waits = []
        for first in itertools.cycle(range(number * size, len(texts), CLIENTS * size)):
            if (sent := time.perf_counter()) - began > SECONDS:
                break
            models[number].summarize(texts[first : first + size], **subject.options)
            waits.append(1000 * (time.perf_counter() - sent))
        return waits

    with ThreadPoolExecutor(CLIENTS) as threads:
        waits = list(itertools.chain(*threads.map(client, range(CLIENTS))))
    speed = size * len(waits) / (time.perf_counter() - began)
    return (
        speed,
        statistics.median(waits),
        statistics.quantiles(waits, n=100, method="inclusive")[-1],
    )


def long_inputs(subject: Subject, run: Path) -> str:
    texts = subject.texts()
    joined = "\n".join(texts * 4).encode()
    tenth, whole = (
        joined[:size].decode(errors="ignore") for size in (MAX_TEXT_BYTES // 10, MAX_TEXT_BYTES)
    )
    with tfsumm.load(run) as model:

        def seconds(*request: str) -> float:
            # Straight to the signature, as TF Serving would hand it a merged batch.
            inputs, times = {"text": np.array([text.encode() for text in request], object)}, []
            for _ in range(3):
                began = time.perf_counter()
                model.backend.predict("serving_default", inputs)
                times.append(time.perf_counter() - began)
            return min(times)

        short, long = seconds(tenth), seconds(whole)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        together = seconds(*texts[:31], tenth) / (seconds(*texts[:31]) + short)
    return (
        f"1 MiB: {long:.2f} s, {long / short:.1f} times a tenth of it, peak {megabytes:.0f} MB\n"
        f"  31 texts and one of 100 KiB in one batch: {together:.2f} times their time apart"
    )


def measure(subject: Subject, folder: Path) -> None:
    run = folder / subject.name
    command(*subject.train_arguments(folder, subject.name, max_steps=1, embeddings="random"))
    listed = in_fresh_process(python_rates, subject, run)[1]
    print(f"{subject.name}: Python lists, {listed:.0f} a second")

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in subject.options.items()]
    count = int(listed * CORPUS_SECONDS)
    corpus = write_pairs(
        folder / "corpus.jsonl", itertools.islice(itertools.cycle(subject.pairs()), count)
    )
    speed = count / command("summarize", f"--model={run}", corpus, *flags).seconds
    print(f"  summarize on {count:,} texts, start-up included: {speed / listed:.0%}")

    server = start("serve", run, "--port=0")
    try:
        address = server.stderr.readline().split()[-1]
        for size in (1, 8, 32):
            speed, median, slow = in_fresh_process(grpc_load, subject, address, size)
            latency = f"median {median:.0f} ms, 99th percentile {slow:.0f} ms"
            print(f"  gRPC, {CLIENTS} clients, {size} a call: {speed / listed:.0%}, {latency}")
    finally:
        server.terminate()
        server.wait()
    print(f"  {in_fresh_process(long_inputs, subject, run)}")

    text = folder / "text.txt"
    text.write_text(subject.texts()[0], "utf-8")
    importing = [sys.executable, "-c", "import tensorflow"]
    bare = min(
        cost_of(subprocess.Popen(importing, stderr=subprocess.PIPE)).seconds for _ in range(3)
    )
    cold = min(command("summarize", f"--model={run}", text).seconds for _ in range(3))
    print(f"  one summary from a cold start: {cold:.1f} s; importing TensorFlow: {bare:.1f} s")
    print(f"  export: {command('export', run, folder / 'exported').seconds:.1f} s", flush=True)


def main() -> None:
    with scratch() as folder:
        for subject in SUBJECTS:
            measure(subject, folder)
        names = ("train", "summarize", "evaluate", "export", "serve")
        print(f"slowest --help: {max(command(name, '--help').seconds for name in names):.2f} s")
        mistake = ("train", "gsm", "--train=a.csv", f"--out={folder}/a", "--set=epoch=1")
        print(f"a mistyped setting: {command(*mistake, expected_code=2).seconds:.2f} s")


if __name__ == "__main__":
    main()
