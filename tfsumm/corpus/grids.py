"""Rows of cells, from CSV or a spreadsheet: where the header is, and what to do without one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import mean, median
from typing import Any

from tfsumm.corpus.columns import (
    SAMPLE_ROWS,
    USUAL_NAMES,
    Columns,
    Need,
    Table,
    choose_columns,
    fold,
    passed_over,
)
from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.records import Row
from tfsumm.errors import UserError

Line = tuple[int, Sequence[Any]]
"""A row's line number and its cells."""

MOST_TITLE_ROWS = 20
LONGEST_NAME = 60
SENTENCE_MARK = re.compile(r"[.!?]\s|[.!]$|[。！？，]")
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,29}")
QUOTING_FIX = "put double quotes around a cell that holds the separator or a line break"


def grid_table(
    lines: Iterator[Line], file: str, options: ReadOptions, need: Need, delimited: bool
) -> Table:
    """In a `delimited` file a row of the wrong length means that a cell was split."""
    if need is not Need.PREDICTIONS:
        lines = (line for line in lines if filled(line[1]))
    sample = list(islice(lines, SAMPLE_ROWS))
    rows = [cells for _, cells in sample]
    if not any(map(filled, rows)):
        return Table(Columns(), iter(()))
    top = named_header(rows, options)
    if top is None:
        top = unnamed_header(rows)
    if top is None:
        header: Sequence[Any] = ()
        names = [str(number) for number in range(1, usual_width(rows) + 1)]
        columns = choose_columns(names, file, options, need, longest_first(rows, names))
    else:
        header, sample = rows[top], sample[top + 1 :]
        width = max(used_width(cells) for cells in rows[top:])
        names = distinct(header[:width])
        columns = choose_columns(names, file, options, need)
    needed = [columns.text] if need is Need.TEXTS else [columns.text, columns.summary]
    least = max((names.index(name) + 1 for name in needed if name is not None), default=0)

    def named_rows() -> Iterator[Row]:
        for number, cells in chain(sample, lines):
            if cells == header:  # files that were joined end to end
                continue
            if not filled(cells) and (len(names) > 1 or not cells):
                continue  # only a lone quoted cell stands for an empty prediction
            if len(cells) == len(names):
                yield f"{file}:{number}", dict(zip(names, cells, strict=True))
                continue
            if delimited and (len(cells) < least or used_width(cells) > len(names)):
                raise UserError(
                    f"{file}:{number}: the table has {len(names)} columns but this row has "
                    f"{len(cells)}; complete the row, or {QUOTING_FIX}"
                )
            keys = distinct([*names, *[""] * (used_width(cells) - len(names))])
            yield f"{file}:{number}", dict(zip(keys, chain(cells, [""] * len(keys)), strict=False))

    remark = " (no header)" if top is None else passed_over(names, columns, options, need)
    return Table(columns, named_rows(), f"{columns}{remark}")


def filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def used_width(cells: Sequence[Any]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if str(cell).strip()), default=0)


def usual_width(rows: Sequence[Sequence[Any]]) -> int:
    """The commonest length of a row, without the columns at its end that are always empty."""
    counts = Counter(len(cells) for cells in rows if cells)
    commonest = max(counts, key=lambda width: (counts[width], width))
    return min(commonest, max(map(used_width, rows)))


def named_header(rows: Sequence[Sequence[Any]], options: ReadOptions) -> int | None:
    """The index of the row near the top that has the most usual or requested names."""
    flags = (options.text_column, options.summary_column, options.id_column)
    requested = {fold(flag) for flag in flags if flag and not flag.isdecimal()}
    found, best, after_prose = None, (0, 0), False
    for index, cells in enumerate(map(filled, rows[:MOST_TITLE_ROWS])):
        names = [fold(cell) for cell in cells if len(cell) <= 4 * LONGEST_NAME]
        count = sum(name in USUAL_NAMES or name in requested for name in names)
        if count > 1:
            return index
        prose = 2 * sum(len(cell) > LONGEST_NAME for cell in cells) >= len(cells)
        # One name is weak evidence: a title above the table, or a headline, can be "Summary".
        if count and not after_prose and (not prose or requested.intersection(names)):
            if (count, len(cells)) > best:
                found, best = index, (count, len(cells))
        elif prose and len(cells) > 1:
            after_prose = True
    return found


def unnamed_header(rows: Sequence[Sequence[Any]]) -> int | None:
    """The index of the first full row, if it holds names where the rows below hold prose."""
    width = max(len(filled(cells)) for cells in rows)
    top = next(index for index, cells in enumerate(rows) if len(filled(cells)) >= min(width, 2))
    names = filled(rows[top])
    below = [max(cells, key=len) for cells in map(filled, rows[top + 1 :]) if cells]
    if not below or any(SENTENCE_MARK.search(name) or name.isdecimal() for name in names):
        return None
    if all(map(IDENTIFIER.fullmatch, names)) and not all(map(IDENTIFIER.fullmatch, below)):
        return top
    return top if max(map(len, names)) <= min(30, median(map(len, below)) / 3) else None


def longest_first(rows: Sequence[Sequence[Any]], names: Sequence[str]) -> list[str]:
    """The columns that hold words rather than numbers, by their mean length."""
    lengths = {}
    for index, name in enumerate(names):
        cells = filled([cells[index] for cells in rows if index < len(cells)])
        if any(character.isalpha() for cell in cells for character in cell):
            lengths[name] = mean(map(len, cells))
    return sorted(lengths, key=lambda name: -lengths[name])


def distinct(header: Sequence[Any]) -> list[str]:
    """Column names, with a repeated one numbered as pandas does it: text, text.1."""
    names: dict[str, None] = {}
    for cell in header:
        name, copy = str(cell), 0
        while name in names:
            copy += 1
            name = f"{cell}.{copy}"
        names[name] = None
    return list(names)
