"""The flags that choose a model and shape a summary, which `summarize` and `evaluate` share."""

from collections.abc import Iterable
from pathlib import Path

from tfsumm import cli
from tfsumm.errors import UserError
from tfsumm.inference.versions import newest_version
from tfsumm.summarizer import MAX_BEAM, MAX_SUMMARY_TOKENS

LARGEST = 2**31 - 1
MODEL_OPTIONS = {  # the least, the most and the meaning
    "sentences": (1, LARGEST, "extractive: the most sentences to take"),
    "words": (0, LARGEST, "extractive: the most words to take"),
    "beam": (1, MAX_BEAM, "abstractive: the width of the beam"),
    "min_length": (0, MAX_SUMMARY_TOKENS, "abstractive: the fewest tokens to write"),
    "max_length": (1, MAX_SUMMARY_TOKENS, "abstractive: the most tokens to write"),
}


def check_options(options: dict[str, int | None]) -> None:
    for name, (least, most, _) in MODEL_OPTIONS.items():
        if isinstance(value := options.get(name), int) and not least <= value <= most:
            raise UserError(f"{flag(name)} is {value}; give a number from {least} to {most:,}")
    if (options.get("min_length") or 0) > (options.get("max_length") or MAX_SUMMARY_TOKENS):
        raise UserError("--min-length is more than --max-length; lower it")


def check_no_models(files: Iterable[Path]) -> None:
    """A model's folder holds files that could be mistaken for a corpus."""
    if path := next(filter(newest_version, files), None):
        raise UserError(f"{path} is a model, not text; put its own --model before it")


def add_model_options(parser: cli.Parser) -> None:
    for name, (*_, meaning) in MODEL_OPTIONS.items():
        parser.add_argument(flag(name), type=int, metavar="N", help=meaning)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
