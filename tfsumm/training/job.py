"""What one `train` call asks for, checked before TensorFlow is imported."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tfsumm import architectures
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import corpus_files, files_of, suffix_of
from tfsumm.corpus.reading import read_records
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.files import user_path
from tfsumm.training import cache
from tfsumm.training.parent import open_parent
from tfsumm.training.run_folder import RunFolder
from tfsumm.training.settings import CHANGEABLE, Settings

MOST_ANNOUNCED = 50


@dataclass(frozen=True)
class Job:
    train: list[Path]
    valid: list[Path]
    options: ReadOptions
    run: RunFolder
    init_from: Path | None

    @cached_property
    def data_digest(self) -> str:
        """Of the files' contents and how they are read. Files may move; they may not change."""
        train, valid = files_of(self.train), files_of(self.valid)
        kinds = [suffix_of(path) for path in (*train, *valid)]
        # Only the options given, so that a release with more options can resume the run.
        given = asdict(self.options).items() - asdict(DEFAULTS).items()
        options = {name: value for name, value in given if name != "id_column"}
        return cache.digest(len(train), kinds, options, files=(*train, *valid))

    @property
    def origin(self) -> dict[str, Any]:
        return {"data": self.data_digest, "init_from": self.init_from and self.init_from.name}

    def settings(self, given: Mapping[str, Any]) -> Settings:
        """`given` on top of its preset, of the model to start from, or of the run to resume."""
        settings_class = architectures.settings_class(given["architecture"])
        settings = settings_class.resolve(given)
        if self.run.has_started:
            kept = self.run.settings().model_dump(exclude=set(CHANGEABLE))
            require_same(kept, settings, set(given), self.run.path, "use a new --out")
            return settings_class.resolve(kept | dict(given))
        from_file = settings.embeddings not in ("word2vec", "random")
        if self.init_from:
            if from_file:
                raise UserError("--init-from brings its own word vectors; leave embeddings out")
            parent = open_parent(self.init_from).settings().model_dump()
            kept = {key: parent.get(key) for key in ("architecture", *settings.STRUCTURE)}
            require_same(kept, settings, set(given), self.init_from, "leave out --init-from")
            # Frozen, the new tokens' vectors would never be learned.
            return settings_class.resolve(kept | {"train_embeddings": True} | dict(given))
        if from_file and not user_path(settings.embeddings).is_file():
            raise UserError(
                f"no file {settings.embeddings}; set embeddings to word2vec, random or a file"
            )
        return settings

    def check_files(self) -> None:
        """A mistyped name is reported before any folder is made."""
        for path in files_of([*self.train, *self.valid]):
            if not path.is_file():
                raise UserError(f"training reads {path} more than once; save it to a file first")

    def announce_columns(self) -> None:
        """Opens the files, so that the columns taken are shown, or found wanting, at once."""
        for file in list(dict.fromkeys(corpus_files([*self.train, *self.valid])))[:MOST_ANNOUNCED]:
            next(read_records(file, self.options), None)

    def records(self, paths: list[Path]) -> Iterator[Record]:
        return read_records(paths, self.options, quiet=True)

    def require_same_origin(self) -> None:
        if not self.run.has_started:
            return
        run, stored = self.run.path, self.run.origin()
        if stored["data"] != self.data_digest:
            raise UserError(
                f"{run} was trained on other data, or read it with other options; give the same, "
                f"or a new --out with --init-from {run} to go on from its weights"
            )
        if self.init_from and stored["init_from"] != self.init_from.name:
            raise UserError(f"{run} did not start from {self.init_from}; use a new --out")


def require_same(
    stored: dict[str, Any], settings: Settings, keys: set[str], model: Path, fix: str
) -> None:
    for key, value in stored.items():
        if key in keys and getattr(settings, key) != value:
            raise UserError(
                f"{model} was trained with {key}={value}, which cannot change to "
                f"{getattr(settings, key)}; keep it, or {fix} to train afresh"
            )


def is_chief() -> bool:
    """TF_CONFIG's chief, or else its first worker. Without TF_CONFIG, this process."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config:
            return True
        cluster, task = config["cluster"], config["task"]
        cluster[task["type"]][task["index"]]
    except (ValueError, LookupError, TypeError):
        raise UserError(
            "TF_CONFIG must be JSON with a cluster and a task in it; or unset it"
        ) from None
    return task["index"] == 0 and task["type"] == ("chief" if "chief" in cluster else "worker")
