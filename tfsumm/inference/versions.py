"""Model folders as TF Serving lays them out: one subfolder a version, named by its number."""

import difflib
import json
import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tfsumm import architectures, shipped
from tfsumm.errors import UserError
from tfsumm.files import user_path

if TYPE_CHECKING:
    from tfsumm.training.settings import Settings

EXPORT_FORMAT = 2
RUN_EXPORTS = "saved_model"
RUN_CONFIG = "config.toml"
DESCRIPTION = Path("assets.extra/tfsumm.json")
VOCABULARY = Path("assets.extra/vocabulary.json")
CARD = Path("assets.extra/card.json")
WARMUP = Path("assets.extra/tf_serving_warmup_requests")


def numbered(folder: Path) -> list[int]:
    """The numbers that name entries of `folder`, rising."""
    names = (entry.name for entry in folder.iterdir()) if folder.is_dir() else ()
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def version_folders(model: Path) -> dict[int, Path]:
    """The versions of a run or a model folder, by rising number."""
    for parent in (model / RUN_EXPORTS, model):
        folders = {number: parent / str(number) for number in numbered(parent)}
        if found := {n: path for n, path in folders.items() if (path / "saved_model.pb").is_file()}:
            return found
    return {}


def newest_version(folder: Path) -> Path | None:
    if (folder / "saved_model.pb").is_file():
        return folder
    found = version_folders(folder)
    return found[max(found)] if found else None


def is_model(folder: Path) -> bool:
    return bool(newest_version(folder)) or (folder / RUN_CONFIG).is_file()


def locate(model: str | PathLike[str]) -> Path:
    """The folder that a MODEL names. The user's own model or run wins over a shipped name."""
    folder = user_path(model)
    is_shipped = model in shipped.NAMES.values() and not is_model(folder)
    return shipped.FOLDER / folder if is_shipped else folder


def find_version(model: str | PathLike[str], others: Sequence[str] = ()) -> Path:
    """The SavedModel that a shipped name, a run, a model folder or a version stands for.
    `others` is what else the caller would have taken."""
    folder = locate(model)
    if version := newest_version(folder):
        return version
    if (folder / RUN_CONFIG).is_file():
        raise UserError(f"the run {model} has no export yet; run its train command again")
    if folder.parent == shipped.FOLDER and folder.name in shipped.NAMES.values():
        raise UserError(f"the shipped model {folder} is missing; install tfsumm again")
    names = [*shipped.NAMES.values(), *others]
    near = (path for place in (folder, folder.parent, Path("runs")) for path in place.glob("*/"))
    own = (str(path) for path in near if os.access(path, os.R_OK | os.X_OK) and is_model(path))
    guesses = difflib.get_close_matches(str(model), [*names, *own], 1)
    guess = f"did you mean {guesses[0]}? Or " if guesses else ""
    raise UserError(f"no model at {model}; {guess}give a run, a model folder, {', '.join(names)}")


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


def read_settings(version: Path) -> "Settings":
    stored = read_description(version)["settings"]
    return architectures.settings_class(stored["architecture"]).from_stored(stored)
