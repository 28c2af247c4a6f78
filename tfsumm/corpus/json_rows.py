"""JSON Lines, JSON arrays and indented objects one after another, all streamed."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from tfsumm.corpus.records import Row
from tfsumm.errors import UserError

LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
BETWEEN_RECORDS = re.compile(r"[\s,]*")
WRAPPERS = ("data", "records", "rows", "items", "examples", "articles", "documents", "results")
decode = json.JSONDecoder().raw_decode


def json_rows(pieces: Iterator[str], name: str) -> Iterator[Row]:
    values = json_values(pieces, name)
    first = list(islice(values, 2))
    if len(first) == 1 and (wrapped := unwrap(first[0][1])):
        for number, value in enumerate(wrapped, 1):
            yield f"{name}:record {number}", value
        return
    for line, value in chain(first, values):
        if isinstance(value, str):
            value = {"text": value}
        elif not isinstance(value, dict):
            raise not_a_record(f"{name}:{line}", f"{json.dumps(value):.30} is not an object")
        yield f"{name}:{line}", value


def unwrap(value: Any) -> list[dict[str, Any]]:
    """The records of a file that is one object, like {"version": 1, "data": [...]}."""
    for key, items in value.items() if isinstance(value, dict) else ():
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):  # noqa: SIM102
            if key.lower() in WRAPPERS or len(value) == 1:
                return items
    return []


def json_values(pieces: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    """Each value with its first line. The brackets of an outermost array are stepped over."""
    line, in_array, held, held_length, wanted = 1, False, [], 0, 0
    for piece in chain(pieces, [None]):
        if piece is not None:
            if not held and piece.endswith("}\n"):  # the common case, kept short for speed
                try:
                    value, end = decode(piece)
                except (ValueError, RecursionError):
                    end = -1
                if end == len(piece) - 1:
                    yield line, value
                    line += 1
                    continue
            held.append(piece)
            held_length += len(piece)
            if held_length < wanted:
                continue
        text, start = "".join(held), 0
        while True:
            end = BETWEEN_RECORDS.match(text, start).end()  # type: ignore[union-attr]
            line += text.count("\n", start, end)
            if (start := end) == len(text):
                break
            if text[start] == "[]"[in_array]:
                in_array, start = not in_array, start + 1
                continue
            try:
                value, end = decode(text, start)
            except json.JSONDecodeError as error:
                if piece is not None and text.find("\n", error.pos) < 0:
                    break  # the rest of the record may be in the next pieces
                line += text.count("\n", start, min(error.pos, len(text.rstrip())))
                # A record that was cut short is noticed only where the next one begins.
                line -= error.colno == 1 and text.startswith("{", error.pos)
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                raise not_a_record(f"{name}:{line}", f"broken JSON ({cause})") from None
            except (ValueError, RecursionError):
                raise not_a_record(f"{name}:{line}", "a value is too long or too deep") from None
            yield line, value
            line += text.count("\n", start, end)
            start = end
        held = [text[start:]] if start < len(text) else []
        held_length = len(text) - start
        wanted = 2 * held_length  # doubling keeps a record of many lines linear in its length
    if in_array:
        raise UserError(f"{name}:{line}: the JSON array is never closed; get the whole file again")


def not_a_record(where: str, cause: str) -> UserError:
    return UserError(
        f'{where}: {cause}; write each record like {{"text": "...", "summary": "..."}}'
    )
