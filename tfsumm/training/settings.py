"""The settings that every model has, and how a preset, a file and flags become one checked set."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tfsumm import architectures
from tfsumm.errors import UserError

Positive = Annotated[int, Field(gt=0)]
Count = Annotated[int, Field(ge=0)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Source = Annotated[str, BeforeValidator(str)]
"""A name, or a path."""
Rate = Annotated[float, Field(gt=0)]
VocabularySize = Annotated[int, Field(ge=16)]

CHANGEABLE = ("epochs", "max_steps", "max_minutes", "replicas", "checkpoint_steps")
"""What may differ when a run is resumed. Nothing that is learned depends on these limits."""


class Settings(BaseModel):
    """The defaults are the `small` preset. docs/settings.md explains each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    PAPER: ClassVar[dict[str, Any]] = {
        "warmup_steps": 0,
        "decay_steps": 0,
        "averaging": 0.0,
        "dropout": 0.0,
        "word_dropout": 0.0,
        "validation_steps": 0,
        "train_embeddings": True,
        "batch_size": 64,
    }
    """Where the `paper` preset differs from `small`."""
    FORMAT_1: ClassVar[dict[str, Any]] = {}
    """The settings that runs and exports of format 1 lack, with the values that they ran at."""
    STRUCTURE: ClassVar[tuple[str, ...]] = ("embedding_size", "hidden_size")
    """What a fine-tuned model inherits from the one that it starts from."""

    architecture: str
    preset: Literal["small", "paper"] = "small"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    epochs: Positive = 50
    max_steps: Count = 0
    max_minutes: Amount = 0.0
    patience: Count = 4
    validation_steps: Count = 1000
    checkpoint_steps: Positive = 200

    batch_size: Positive = 32
    optimizer: Literal["adam", "adadelta"] = "adam"
    learning_rate: Rate = 0.003
    warmup_steps: Count = 20
    decay_steps: Count = 2000
    halve_from_epoch: Count = 0
    clip_norm: Rate = 5.0
    averaging: Share = 0.999
    dropout: Share = 0.1
    word_dropout: Amount = 1.0

    embedding_size: Positive
    hidden_size: Positive
    vocabulary_size: VocabularySize
    embeddings: Source = "random"
    train_embeddings: bool = True

    replicas: Count = 0
    precision: Literal["float32", "mixed_bfloat16", "mixed_float16"] = "float32"

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> Self:
        """The preset that `given` names, with the rest of `given` on top."""
        for key in given:
            if key not in cls.model_fields:
                raise UserError(cls.why_unknown(key, given.get("architecture")))
        try:
            return cls(**(cls.PAPER if given.get("preset") == "paper" else {}) | dict(given))
        except ValidationError as invalid:
            error = invalid.errors()[0]
            setting = f"setting {error['loc'][0]}={error['input']}: " if error["loc"] else ""
            raise UserError(setting + error["msg"].removeprefix("Value error, ")) from None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """The settings that a run or an export holds, in any format."""
        return cls.resolve(cls.FORMAT_1 | dict(stored))

    @classmethod
    def why_unknown(cls, key: str, model: str | None) -> str:
        where = f"docs/settings.md lists those of {model}"
        for other in architectures.PACKAGES:
            if key in architectures.settings_class(other).model_fields:
                return f"{key} is a setting of {other}, but not of {model}; leave it out. {where}"
        by_initials = {
            "".join(word[0] for word in name.split("_")): name for name in cls.model_fields
        }
        closest = difflib.get_close_matches(key.lower(), cls.model_fields, 1, 0)[0]
        nearest = by_initials.get(key.lower(), closest)
        return f"unknown setting {key!r}; did you mean {nearest}? {where}"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(
            f"{path} is not TOML in UTF-8 ({error}); write lines of key = value"
        ) from None
