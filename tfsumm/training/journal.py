"""What a run shows of itself: the progress bar, metrics.jsonl and the TensorBoard logs."""

import json
import math
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Self

import tensorflow as tf
from tqdm import tqdm

from tfsumm.cli import report
from tfsumm.files import written_atomically
from tfsumm.training.learner import Outcome
from tfsumm.training.progress import Progress
from tfsumm.training.run_folder import RunFolder
from tfsumm.training.settings import Settings

LINE_STEPS = 10
LOG_SECONDS = 20


class Journal:
    def __init__(
        self, run: RunFolder, settings: Settings, progress: Progress, last_step: int
    ) -> None:
        self.settings, self.progress, self.last_step = settings, progress, last_step
        forget_after(run.metrics, progress.step)
        self.metrics = run.metrics
        self.board = tf.summary.create_file_writer(str(run.logs))
        # A terminal gets a live bar; a log file or a notebook, a line now and then.
        self.live, self.shown = sys.stderr.isatty(), time.perf_counter()
        delay = 0 if self.live else math.inf
        self.bar = tqdm(
            total=max(last_step, progress.step),
            initial=progress.step,
            unit=" steps",
            smoothing=0.02,
            delay=delay,
        )
        self.examples = 0.0
        self.since = self.until = time.perf_counter()
        self.unwritten: dict[str, float] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
        self.board.close()

    def stepped(self, outcome: Outcome, epoch: int, rate: float) -> None:
        self.examples += outcome.examples
        self.unwritten = {
            "step": self.progress.step,
            "epoch": epoch,
            "loss": outcome.loss,
            "learning_rate": rate,
            "gradient_norm": outcome.gradient_norm if math.isfinite(outcome.gradient_norm) else -1,
        }
        self.until = time.perf_counter()
        if self.settings.max_minutes:
            share = self.progress.seconds / (60 * self.settings.max_minutes)
            self.bar.total = min(
                self.last_step, max(int(self.progress.step / share), self.bar.n + 1)
            )
        self.bar.update()

    def validated(self, loss: float, best: bool) -> None:
        note = ", the best so far" if best else ""
        with self.bar.external_write_mode(sys.stderr) if self.live else nullcontext():
            report(f"step {self.progress.step}: validation loss {loss:.4f}{note}")
        if self.unwritten is not None:
            self.unwritten["validation_loss"] = loss

    def write(self, due: bool = False) -> None:
        """Writes the last step's line if it is `due`, or is one of the regular ones."""
        line = self.unwritten
        if line is None or not (due or line["step"] % LINE_STEPS == 0):
            return
        line["examples_per_second"] = self.examples / (self.until - self.since)
        self.examples, self.since, self.unwritten = 0.0, self.until, None
        with self.metrics.open("a") as file:
            file.write(json.dumps(line) + "\n")
        with self.board.as_default(step=self.progress.step):
            for name in line.keys() - {"step"}:
                tf.summary.scalar(name, line[name])
        status = f"loss {line['loss']:.3f}, {line['examples_per_second']:.0f} pairs/s"
        self.bar.set_postfix_str(f"epoch {line['epoch']}, {status}", refresh=False)
        if not self.live and self.until - self.shown > LOG_SECONDS:
            self.shown = self.until
            report(str(self.bar))


def forget_after(metrics: Path, step: int) -> None:
    """Drops the lines of steps that a crash undid, and a line that it cut short."""
    lines = metrics.read_text().splitlines(keepends=True) if metrics.is_file() else []
    kept = [line for line in lines if line.endswith("}\n") and json.loads(line)["step"] <= step]
    with written_atomically(metrics) as partial:
        partial.write_text("".join(kept))
