"""From a row's cells to a record: sentence lists, references, labels and spaced-out Chinese."""

import re
from typing import Any

from tfsumm.corpus.columns import Columns, Need
from tfsumm.corpus.records import Record, Row
from tfsumm.errors import UserError
from tfsumm.summarizer import MAX_TEXT_BYTES

HAN = "\u3400-\u9fff"
WIDE = HAN + "\u3001-\u303f\uff01-\uff65“”‘’…—·"
JOINED_HAN = re.compile(f"[{HAN}][{HAN}]")
SPACED_HAN = re.compile(f"[{HAN}] [{HAN}]")
JOINED_ANYTHING = re.compile(r"\S\S")
SPACE_AFTER_CHARACTER = re.compile(r"(?s)(.) ")
SPACE_BESIDE_WIDE = re.compile(f"(?<=[{WIDE}]) | (?=[{WIDE}])")


def to_record(row: Row, columns: Columns, need: Need, number: int) -> Record:
    where, fields = row
    text = cell(fields, columns.text)
    labels = None
    if columns.labels and (marks := cell(fields, columns.labels)) is not None:
        text = text.strip("\r\n").split("\n") if isinstance(text, str) else text
        if need is Need.PAIRS and isinstance(text, list):
            labels = sentence_labels(text, marks, where)
    references = cell(fields, columns.references) if columns.references else None
    summaries: tuple[str, ...] = ()
    try:
        if references:
            several = references if isinstance(references, list) else [references]
            summaries = tuple(filter(None, (as_text(one, "\n", where) for one in several)))
        if not summaries and (summary := as_text(cell(fields, columns.summary), "\n", where)):
            summaries = (summary,)
    except UserError:
        if need is not Need.TEXTS:  # a column that nobody asked for must not stop the command
            raise
    identifier = cell(fields, columns.id)
    return Record(
        str(number if identifier is None else identifier).strip() or str(number),
        as_text(text, "\n\n", where),
        summaries,
        where,
        fields,
        labels,
    )


def cell(fields: dict[str, Any], name: str | None) -> Any:
    if name is None:
        return None
    try:
        return fields[name]
    except KeyError:
        return next((value for key, value in fields.items() if key.lower() == name.lower()), None)


def as_text(value: Any, joint: str, where: str) -> str:
    """A cell as clean text. A list is sentences, to be joined by `joint`."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT_BYTES:
            return value  # it may have been cut, so it must stay too long to be summarized
        if "\r" in value:
            value = value.replace("\r\n", "\n").replace("\r", "\n")
        if " " in value and not value.isascii() and not JOINED_HAN.search(value):
            value = close_up_chinese(value)
        return value.strip()
    if isinstance(value, list):
        if value and all(isinstance(item, list) for item in value):  # sentences of tokens
            value = [as_text(item, " ", where) for item in value]
        sentences = (" ".join(as_text(item, " ", where).split()) for item in value)
        return joint.join(filter(None, sentences))
    if isinstance(value, dict | bytes):
        raise UserError(
            f"{where}: {value!r:.40} is not text; give a string or a list of sentences, or "
            "choose another column with --text-column or --summary-column"
        )
    return "" if value is None or value != value else str(value)  # pandas writes NaN for a gap


def close_up_chinese(text: str) -> str:
    """Undoes a space after every character, or after every Chinese one."""
    if not SPACED_HAN.search(text):
        return text
    if JOINED_ANYTHING.search(text):
        return SPACE_BESIDE_WIDE.sub("", text)
    return SPACE_AFTER_CHARACTER.sub(r"\1", text.strip())


def sentence_labels(sentences: list[Any], marks: Any, where: str) -> tuple[int, ...] | None:
    labels = list(map(str, marks)) if isinstance(marks, list) else str(marks).split()
    if not labels:
        return None
    if len(labels) != len(sentences) or not set(labels) <= {"0", "1"}:
        raise UserError(
            f"{where}: {len(sentences)} sentences have the {len(labels)} labels "
            f"{' '.join(labels):.40}; give a 0 or a 1 for each line of the text"
        )
    pairs = zip(labels, sentences, strict=True)
    return tuple(int(label) for label, sentence in pairs if as_text(sentence, " ", where))
