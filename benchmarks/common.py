"""The corpora, the models at the yardstick's sizes, and ways to time them."""

import gzip
import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("TFSUMM_DATA", Path(__file__).parents[2] / "shared/data"))
TEXT_COUNT = 1024
SECONDS = 8.0


@dataclass(frozen=True)
class Subject:
    name: str
    corpus: Path
    embedding: int
    hidden: int
    options: dict[str, int]

    def pairs(self) -> list[dict[str, str]]:
        """Those that the yardstick reads."""
        return list(itertools.islice(read_pairs(self.corpus), TEXT_COUNT))

    def texts(self) -> list[str]:
        return [pair["text"] for pair in self.pairs()]

    def train_arguments(self, folder: Path, out: str, **settings: Any) -> list[str]:
        pairs = self.pairs()
        train = write_pairs(folder / f"{self.name}-train.jsonl", pairs)
        valid = write_pairs(folder / f"{self.name}-valid.jsonl", pairs[:16])
        settings |= {"embedding_size": self.embedding, "hidden_size": self.hidden, "patience": 0}
        files = [f"--train={train}", f"--valid={valid}", f"--out={folder / out}"]
        return ["train", self.name, "--preset=paper", *files, *set_flags(settings)]


SUBJECTS = (
    Subject("summarunner", DATA / "cnndm/valid.jsonl.gz", 100, 200, {}),
    Subject(
        "gsm",
        DATA / "lcsts/train.jsonl.gz",
        256,
        256,
        {"beam": 5, "min_length": 20, "max_length": 20},
    ),
)


def set_flags(settings: dict[str, Any]) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


def read_pairs(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def write_pairs(path: Path, pairs: Any) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(pair, ensure_ascii=False) + "\n" for pair in pairs)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for runs, with a cache of its own so that nothing is prepared beforehand."""
    if not DATA.is_dir():
        sys.exit("set TFSUMM_DATA to the corpora's folder; docs/results.md has its layout")
    with tempfile.TemporaryDirectory(prefix="tfsumm-bench-") as folder:
        os.environ["TFSUMM_CACHE"] = f"{folder}/cache"
        yield Path(folder)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def start(*arguments: object, **options: Any) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "tfsumm", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def cost_of(process: subprocess.Popen[str], expected_code: int = 0) -> Cost:
    """Waits for a process that has just been started: its wall time and peak memory."""
    began = time.perf_counter()
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected_code:
        sys.exit(f"{process.args} failed:\n{messages}")
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)


def command(*arguments: object, expected_code: int = 0) -> Cost:
    return cost_of(start(*arguments), expected_code)


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def rate(work: Callable[[Sequence[str]], object], texts: Sequence[str], size: int) -> float:
    """Texts a second in calls of `size`, after one call to warm up: the yardstick's method."""
    calls = [texts[first : first + size] for first in range(0, len(texts), size)]
    work(calls[-1])
    count, began = 0, time.perf_counter()
    for call in itertools.cycle(calls):
        work(call)
        count += len(call)
        if time.perf_counter() - began > SECONDS:
            break
    return count / (time.perf_counter() - began)


def python_rates(subject: Subject, run: Path) -> tuple[float, float]:
    """One request at a time, and lists of 256."""
    import tfsumm

    with tfsumm.load(run) as model:

        def work(texts: Sequence[str]) -> None:
            if not all(summary.text for summary in model.summarize(texts, **subject.options)):
                raise RuntimeError("a text was refused, so this would not time the model")

        return rate(work, subject.texts(), 1), rate(work, subject.texts(), 256)


def training_rate(run: Path) -> float:
    """Pairs a second once all is traced, later validations and checkpoints included."""
    lines = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    lines = lines[next(n for n, line in enumerate(lines) if "validation_loss" in line) + 1 :]
    spans = [
        (b["step"] - a["step"], b["examples_per_second"]) for a, b in itertools.pairwise(lines)
    ]
    return sum(steps for steps, _ in spans) / sum(steps / speed for steps, speed in spans)
