"""A queue of training runs. Stopped at any moment, it goes on where it was."""

import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reproduce.latest import Latest
from tfsumm import runtime
from tfsumm.cli import report
from tfsumm.corpus.reading import read_records
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError


@dataclass(frozen=True)
class Run:
    name: str
    architecture: str
    train: Sequence[str | Latest]
    """Patterns in the data folder. One that is named twice counts twice."""
    valid: Sequence[str]
    settings: dict[str, Any] = field(default_factory=dict)
    after: "Run | None" = None
    """The run whose weights it starts from."""


@dataclass(frozen=True)
class Workshop:
    """Where the corpora and the runs are, and what the command line asked of the runs."""

    data: Path
    runs: Path
    jobs: int = 1
    seeds: int = 1
    settings: dict[str, str] = field(default_factory=dict)
    """On top of every run's own."""

    def files(self, *parts: str | Latest) -> list[str]:
        return [str(path) for part in parts for path in self._paths(part)]

    def _paths(self, part: str | Latest) -> list[Path]:
        if isinstance(part, Latest):
            return [part.write(self.records(part.pattern), self.runs)]
        if paths := sorted(self.data.glob(part)):
            return paths
        raise UserError(f"no file {self.data / part}; give --data the folder of docs/results.md")

    def records(self, pattern: str) -> list[Record]:
        return list(read_records(self.files(pattern), quiet=True))

    def folder(self, run: Run) -> Path:
        return self.runs / run.name

    def arguments(self, run: Run) -> list[str]:
        settings = run.settings | self.settings
        return [
            run.architecture,
            *("--train", *self.files(*run.train), "--valid", *self.files(*run.valid)),
            *("--out", str(self.folder(run))),
            *(("--init-from", str(self.folder(run.after))) if run.after else ()),
            *(f"--set={key}={value}" for key, value in settings.items()),
        ]

    def train(self, runs: Sequence[Run]) -> None:
        self.runs.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(self._train, runs))  # a failure or Ctrl-C cancels those that wait

    def _train(self, run: Run) -> None:
        if run.after:
            self._train(run.after)
        arguments = self.arguments(run)
        done, log = (self.runs / f"{run.name}.{kind}" for kind in ("done", "log"))
        if done.is_file() and self.folder(run).is_dir() and done.read_text() == repr(arguments):
            return
        report(f"training {run.name}; its log is {log}")
        share = [f"--set=replicas={max(runtime.core_count() // self.jobs, 1)}"] * (self.jobs > 1)
        with log.open("a") as output:
            command = [sys.executable, "-m", "tfsumm.train", *arguments, *share]
            if subprocess.run(command, stdout=output, stderr=output, check=False).returncode:
                raise UserError(f"{run.name} did not finish; see {log}, then run this again")
        done.write_text(repr(arguments))
