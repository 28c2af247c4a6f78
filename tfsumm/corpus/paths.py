"""From the paths that a user names to the files behind them."""

import errno
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfsumm.corpus.decoding import STANDARD_INPUT
from tfsumm.errors import UserError
from tfsumm.files import user_path

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
DOCUMENT_SUFFIXES = (".story", ".txt")
SUFFIXES_IN_FOLDERS = (
    *DOCUMENT_SUFFIXES,
    *JSON_SUFFIXES,
    *DELIMITED_SUFFIXES,
    *(".parquet", ".xlsx", ".src", ".tgt", ".source", ".target"),
)
TARGET_OF = {"src": "tgt", "source": "target", "SRC": "TGT"}
SOURCE_OF = {target: source for source, target in TARGET_OF.items()}


def files_of(paths: Paths) -> list[Path]:
    """Every file whose bytes reading `paths` depends on."""
    files = []
    for file in corpus_files(paths):
        files.append(file)
        if target := partner(file, TARGET_OF):
            files.append(target)
    return files


def corpus_files(paths: Paths) -> list[Path]:
    """The files to read, in order. A pair of parallel files is listed once, by its texts."""
    named = [file for path in as_paths(paths) for file in expand(path)]
    listed, files = set(named), []
    for file in named:
        source = partner(file, SOURCE_OF)
        if source not in listed:
            files.append(source or file)
    return files


def as_paths(paths: Paths) -> list[Path]:
    return [
        user_path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]


def expand(path: Path) -> list[Path]:
    if path == STANDARD_INPUT:
        return [path]
    if not path.exists():
        raise UserError(f"{path}: {os.strerror(errno.ENOENT).lower()}; check the path")
    if not path.is_dir():
        return [path]
    if files := list(walk(path)):
        return files
    raise UserError(
        f"{path}: this folder has no file ending in {', '.join(SUFFIXES_IN_FOLDERS)}; "
        "name the files themselves"
    )


def walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=natural_order):
        if path.name.startswith((".", "~$", "__MACOSX")):  # left by editors, Excel and Finder
            continue
        if path.is_dir():
            if not path.is_symlink():  # a link may lead in a circle
                yield from walk(path)
        elif suffix_of(path) in SUFFIXES_IN_FOLDERS:
            yield from expand(path)


def natural_order(path: Path) -> tuple[str, str]:
    """Puts 2.txt before 10.txt."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name), path.name


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def partner(path: Path, other_side: dict[str, str]) -> Path | None:
    """The other file of a pair such as a.src and a.tgt, or src-val.txt and tgt-val.txt."""
    name = path.name.removesuffix(".gz")
    if suffix_of(path) in (*JSON_SUFFIXES, *DELIMITED_SUFFIXES, ".parquet", ".xlsx"):
        return None
    words = re.split(r"([._-])", name)
    for index in reversed(range(len(words))):
        if words[index] in other_side:
            other = "".join([*words[:index], other_side[words[index]], *words[index + 1 :]])
            packing = path.name[len(name) :]
            options = (path.with_name(other + ending) for ending in (packing, "", ".gz"))
            return next((option for option in options if option.is_file()), None)
    return None
