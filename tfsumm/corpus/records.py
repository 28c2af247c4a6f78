"""What every file format is read into."""

from dataclasses import dataclass, field
from typing import Any

Row = tuple[str, dict[str, Any]]
"""A record as its file holds it: where it is, and its values by column."""


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    """From the id column or a document's path; otherwise the record's number, counted from 1."""
    text: str
    """Sentences that the file gave one by one are joined by a blank line."""
    references: tuple[str, ...] = ()
    """The summaries, none of them empty, with one given sentence a line."""
    where: str = ""
    """For messages, such as "pairs.csv:17"."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The user's own columns, unchanged."""
    labels: tuple[int, ...] | None = None
    """0 or 1 for each blank-line-separated part of `text`, if the file has extractive labels."""

    @property
    def summary(self) -> str:
        return self.references[0] if self.references else ""
