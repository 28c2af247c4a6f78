"""Model folders as TF Serving lays them out: one subfolder a version, named by its number."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from tfsumm.errors import UserError

EXPORT_FORMAT = 1
RUN_EXPORTS = "saved_model"
DESCRIPTION = Path("assets.extra/tfsumm.json")
VOCABULARY = Path("assets.extra/vocabulary.json")


def numbered(folder: Path) -> list[int]:
    """The numbers that name entries of `folder`, rising."""
    names = (entry.name for entry in folder.iterdir()) if folder.is_dir() else ()
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def versions(folder: str | PathLike[str]) -> list[int]:
    """The versions in a model folder, rising."""
    return [n for n in numbered(Path(folder)) if Path(folder, str(n), "saved_model.pb").is_file()]


def find_version(model: str | PathLike[str]) -> Path:
    """The SavedModel that a run folder, a model folder or a version folder stands for."""
    folder = Path(model).expanduser()
    if (folder / "saved_model.pb").is_file():
        return folder
    for parent in (folder / RUN_EXPORTS, folder):
        if found := versions(parent):
            return parent / str(found[-1])
    if (folder / "config.toml").is_file():
        raise UserError(f"the run {model} has no export yet; run its train command again")
    raise UserError(
        f"no model at {model}; give a run folder, a model folder, grpc://HOST:PORT/NAME or lead"
    )


def parse_description(text: str | bytes, name: object) -> dict[str, Any]:
    """What an export says of itself, in its `describe` signature and its description file."""
    description = json.loads(text)
    if description["format"] > EXPORT_FORMAT:
        raise UserError(f"{name} was exported by a newer tfsumm; upgrade tfsumm to use it")
    return description


def read_description(version: Path) -> dict[str, Any]:
    if not (version / DESCRIPTION).is_file():
        raise UserError(f"{version} lacks {DESCRIPTION}; give a whole export of tfsumm")
    return parse_description((version / DESCRIPTION).read_bytes(), version)
