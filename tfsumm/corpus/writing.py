"""The user's table, given back with a summary and a status for each record."""

import csv
import json
import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from tfsumm import cli
from tfsumm.corpus.paths import AnyPath
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.files import user_path, written_atomically
from tfsumm.summarizer import Summary

SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None, ".json": None}
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")


def check_output(output: AnyPath, inputs: Sequence[Path]) -> None:
    """Refuses now what would otherwise fail after all the work."""
    path = user_path(output)
    if path.suffix.lower() not in SEPARATORS:
        raise UserError(f"{path}: unknown format; end --output in .csv, .tsv or .jsonl")
    check_writable(path, inputs, "--output")


def check_writable(path: Path, inputs: Sequence[Path], flag: str) -> None:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not an ordinary file; choose another {flag}")
    if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
        raise UserError(f"{path} is also an input; choose another {flag}")
    folder = path.resolve().parent
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise UserError(f"cannot write in {path.parent}; create it or choose another {flag}")


def write_results(output: AnyPath, results: Iterable[tuple[Record, Summary]]) -> None:
    separator = SEPARATORS[user_path(output).suffix.lower()]
    path = user_path(output).resolve()
    # The last record may bring a new column, so the rows wait on disk until all are known.
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=path.parent) as waiting:
        columns: dict[str, Any] = {}
        for record, summary in results:
            columns |= record.fields
            print(json.dumps([jsonable(record.fields), summary.text, summary.status]), file=waiting)
        waiting.seek(0)
        added = [unused("summary", columns), unused("status", columns)]
        rows = (
            fields | dict(zip(added, result, strict=True))
            for fields, *result in map(json.loads, waiting)
        )
        # Without a byte-order mark, Excel garbles a table's UTF-8.
        with replacing(path, "utf-8-sig" if separator else "utf-8") as file:
            if separator is None:
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            else:
                names = [*columns, *added]
                table = chain([names], (map(row.get, names) for row in rows))
                csv.writer(file, delimiter=separator).writerows(map(as_cell, row) for row in table)


def json_line(record: Record, summary: Summary, **more: Any) -> str:
    line = {"id": record.id, "summary": summary.text, "status": summary.status, **more}
    # Escapes that are JSON's own keep the line both safe for a terminal and true to the text.
    return cli.CONTROL_CHARACTERS.sub(
        lambda found: json.dumps(found[0], ensure_ascii=True)[1:-1],
        json.dumps(line, ensure_ascii=False),
    )


def unused(name: str, columns: Iterable[str]) -> str:
    taken = {column.strip().lower() for column in columns}
    names = chain([name, f"generated_{name}"], (f"generated_{name}_{copy}" for copy in count(2)))
    return next(candidate for candidate in names if candidate not in taken)


def jsonable(value: Any) -> Any:
    """Workbooks and Parquet also hold dates, decimals and NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def as_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return f"'{value}"  # a spreadsheet would run it
    return value


@contextmanager
def replacing(path: Path, encoding: str) -> Iterator[IO[str]]:
    """A file that takes the place of `path` only once it is whole."""
    with (
        written_atomically(path) as draft,
        draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        if path.exists():
            draft.chmod(path.stat().st_mode)
        yield file
