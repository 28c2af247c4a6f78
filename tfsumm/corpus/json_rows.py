"""JSON Lines, JSON arrays and indented objects one after another, all streamed."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from tfsumm.corpus.records import Row
from tfsumm.errors import UserError

LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
BETWEEN_RECORDS = re.compile(r"[\s,]*")
WRAPPERS = ("data", "records", "rows", "items", "examples", "articles", "documents", "results")
FIX = 'write each record like {"text": "...", "summary": "..."}'
decode = json.JSONDecoder().raw_decode


def json_rows(pieces: Iterator[str], name: str) -> Iterator[Row]:
    values = json_values(pieces, name)
    first = list(islice(values, 2))
    if len(first) == 1 and (wrapped := unwrap(first[0][1])):
        first = [(f"{name} (record {count})", value) for count, value in enumerate(wrapped, 1)]
    for where, value in chain(first, values):
        if isinstance(value, dict):
            yield where, value
        elif isinstance(value, str):
            yield where, {"text": value}
        else:
            raise UserError(f"{where}: {json.dumps(value):.30} is not a JSON object; {FIX}")


def unwrap(value: Any) -> list[dict[str, Any]]:
    """The records of a file that is one object, like {"version": 1, "data": [...]}."""
    for key, items in value.items() if isinstance(value, dict) else ():
        wraps = isinstance(items, list) and (key.lower() in WRAPPERS or len(value) == 1)
        if wraps and all(isinstance(item, dict) for item in items):
            return items
    return []


def json_values(pieces: Iterator[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each value with its place. The brackets of an outermost array are stepped over."""
    line, count, in_array = 1, 0, False
    held: list[str] = []
    held_length = wanted_length = 0

    def place() -> str:
        # An array is often one line, which then says nothing of where a record is.
        return f"{name}:{line} (record {count + 1})" if in_array else f"{name}:{line}"

    for piece in chain(pieces, [None]):
        if piece is not None:
            if not (held or in_array) and (value := whole_record(piece)) is not None:
                yield f"{name}:{line}", value
                line += 1
                continue
            held.append(piece)
            held_length += len(piece)
            if held_length < wanted_length:
                continue
        text, start = "".join(held), 0
        while True:
            end = BETWEEN_RECORDS.match(text, start).end()  # type: ignore[union-attr]
            line += text.count("\n", start, end)
            if (start := end) == len(text):
                break
            if text[start] == ("]" if in_array else "["):
                in_array, start = not in_array, start + 1
                continue
            try:
                value, end = decode(text, start)
            except json.JSONDecodeError as error:
                if piece is not None and text.find("\n", error.pos) < 0:
                    break  # the rest of the record may be in the next pieces
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                raise UserError(f"{place()}: broken JSON ({cause}); {FIX}") from None
            except (ValueError, RecursionError):
                raise UserError(f"{place()}: a value is too long or too deep; {FIX}") from None
            yield place(), value
            line += text.count("\n", start, end)
            start, count = end, count + 1
        held = [text[start:]] if start < len(text) else []
        held_length = len(text) - start
        wanted_length = 2 * held_length  # so that a record of many lines takes linear time
    if in_array:
        raise UserError(f"{place()}: the JSON array is never closed; get the whole file again")


def whole_record(line: str) -> Any:
    """The short cut for a line of JSON Lines; None for any other line."""
    if not line.endswith("}\n"):
        return None
    try:
        value, end = decode(line)
    except (ValueError, RecursionError):
        return None
    return value if end == len(line) - 1 else None
