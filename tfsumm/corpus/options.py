"""The flags that every command which reads a corpus shares."""

import argparse
from dataclasses import dataclass, fields

from tfsumm.errors import UserError


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    summary_column: str | None = None
    id_column: str | None = None
    encoding: str = "utf-8"
    min_score: int | None = None
    lines: bool = False

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise UserError(
                f"unknown encoding {self.encoding!r}; give --encoding a name such as "
                "utf-8, gb18030, utf-16 or cp1252"
            ) from None
        if self.min_score is not None and not 1 <= self.min_score <= 5:
            raise UserError(f"--min-score is {self.min_score}; LCSTS's scores run from 1 to 5")


DEFAULTS = ReadOptions()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading files").add_argument
    for role in ("text", "summary", "id"):
        add(f"--{role}-column", metavar="NAME", help=f"the {role}'s column, by name or number")
    add("--encoding", default=DEFAULTS.encoding, help="of text files (default: %(default)s)")
    add("--min-score", type=int, metavar="N", help="keep the LCSTS pairs that scored N or more")
    add("--lines", action="store_true", help="plain text holds one document a line")


def from_arguments(namespace: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{item.name: getattr(namespace, item.name) for item in fields(ReadOptions)})
