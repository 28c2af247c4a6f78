"""What every model looks like to its caller, whether it is local, remote or a baseline."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Self, overload

from tfsumm.errors import UserError

MAX_TEXT_BYTES = 1 << 20
MAX_BEAM = 16
MAX_SUMMARY_TOKENS = 256

Text = str | bytes


class Status(StrEnum):
    """What became of one text. Only `ok` and `truncated` come with a summary."""

    OK = "ok"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    TOO_LONG = "too_long"
    INVALID_UTF8 = "invalid_utf8"
    UNKNOWN_LANGUAGE = "unknown_language"
    BAD_OPTION = "bad_option"


@dataclass(frozen=True)
class Summary:
    text: str
    status: Status

    def __str__(self) -> str:
        return self.text


class Summarizer(ABC):
    """Turns texts into summaries. Safe to call from several threads."""

    options: tuple[str, ...]
    """The keywords that `summarize` takes: `sentences` and `words` for an extractive model;
    `beam`, `min_length` and `max_length` for an abstractive one."""

    @overload
    def summarize(self, texts: Text, **options: int | None) -> Summary: ...  # type: ignore[overload-overlap]

    @overload
    def summarize(self, texts: Iterable[Text], **options: int | None) -> list[Summary]: ...

    def summarize(
        self, texts: Text | Iterable[Text], **options: int | None
    ) -> Summary | list[Summary]:
        """One text gives one summary; a list gives a list, in the same order."""
        given = {name: value for name, value in options.items() if value is not None}
        for name, value in given.items():
            if name not in self.options:
                raise UserError(f"this model has no option {name}; use {', '.join(self.options)}")
            if not isinstance(value, Integral) or abs(value) >= 2**31:
                raise UserError(f"{name} is {value!r}; give a whole number that fits in 32 bits")
        if isinstance(texts, Text):
            return self.summarize_encoded([as_utf8(texts)], given)[0]
        # Iterating over a record or a table would summarize the names of its columns.
        if (
            isinstance(texts, Mapping)
            or hasattr(texts, "columns")
            or not isinstance(texts, Iterable)
        ):
            raise UserError(f"cannot summarize a {type(texts).__name__}; give a text or a list")
        return self.summarize_encoded([as_utf8(text) for text in texts], given)

    @abstractmethod
    def summarize_encoded(self, texts: list[bytes], options: dict[str, int]) -> list[Summary]:
        """Does the work for any number of texts, none included."""

    def close(self) -> None:  # noqa: B027
        """Frees the threads, memory or connection that the model holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def as_utf8(text: Text) -> bytes:
    if isinstance(text, bytes):
        return text
    if not isinstance(text, str):
        raise UserError(f"cannot summarize a {type(text).__name__}; give a string for each text")
    # A lone surrogate goes through, to be answered `invalid_utf8` in its own row.
    return text.encode("utf-8", "surrogatepass")
