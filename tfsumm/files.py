"""Users' paths, and writing so that a crash leaves the old file or the new one, never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """No shell has expanded a `~` that was given in Python or in a settings file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's own raises on ~name.csv)


@contextmanager
def written_atomically(target: Path) -> Iterator[Path]:
    """Yields a path to write. It becomes `target` once it is whole and on disk.

    The caller must be the only writer of `target`: what an earlier one left is cleared away.
    """
    partial = target.with_name(f".{target.name}.partial")
    remove(partial)
    try:
        yield partial
        for path in (*partial.rglob("*"), partial):
            flush(path)
        partial.replace(target)
        flush(target.parent)
    finally:
        remove(partial)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
