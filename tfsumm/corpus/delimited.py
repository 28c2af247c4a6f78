"""CSV and TSV: which separator a file uses, and its rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence

from tfsumm.corpus.grids import QUOTING_FIX, Line, filled, named_header, usual_width
from tfsumm.corpus.options import ReadOptions
from tfsumm.errors import UserError

SEPARATORS = "\t,;|"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
LONGEST_CELL = 1 << 28


def split(lines: Sequence[str], separator: str) -> list[list[str]]:
    """A lenient reading of a file's first lines, to judge a separator by."""
    csv.field_size_limit(LONGEST_CELL)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    return [cells for cells in rows if filled(cells)]


def header_separator(head: Sequence[str], options: ReadOptions, default: str = "") -> str | None:
    """The separator that turns one of the first rows into a header with a known name."""
    found, widest = None, 0
    for separator in dict.fromkeys(default + SEPARATORS):
        rows = split(head, separator)
        if (top := named_header(rows, options)) is not None and len(rows[top]) > widest:
            found, widest = separator, len(rows[top])
    return found


def evenness(head: Sequence[str], separator: str) -> float:
    """The share of rows that `separator` cuts into the same number of cells, two or more."""
    rows = split(head, separator)
    if not rows or usual_width(rows) < 2:
        return 0
    widths = [len(cells) for cells in rows]
    return max(widths.count(width) for width in set(widths) - {1}) / len(rows)


def choose_separator(head: Sequence[str], options: ReadOptions, default: str) -> str:
    if head and (hint := EXCEL_HINT.match(head[0])) and hint[1] in SEPARATORS:
        return hint[1]
    if found := header_separator(head, options, default):
        return found
    # Prose is full of commas and semicolons, so a tab comes first and wins a tie.
    shares = {separator: evenness(head, separator) for separator in SEPARATORS}
    best = max(shares, key=lambda separator: shares[separator])
    return best if shares[best] > 0.8 else default


def delimited_lines(lines: Iterator[str], name: str, separator: str) -> Iterator[Line]:
    csv.field_size_limit(LONGEST_CELL)
    taken: list[str] = []
    put_back: deque[str] = deque()

    def next_line() -> str | None:
        line = put_back.popleft() if put_back else next(lines, None)
        if line is not None:
            taken.append(line)
        return line

    def new_reader() -> Iterator[list[str]]:
        source = iter(next_line, None)
        return csv.reader(source, delimiter=separator, strict=True, skipinitialspace=not tabs)

    tabs = separator == "\t"
    reader, number = new_reader(), 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if tabs and (cells is None or swallows_rows(taken, cells)):
            # Most TSV has no quoting at all: this quotation mark is part of the text.
            put_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader, cells = new_reader(), taken[0].removesuffix("\n").split("\t")
        if cells is None:
            raise UserError(
                f"{name}:{number}: a quoted cell is not closed where it ends, or the file is "
                f'cut off; {QUOTING_FIX}, and write a " inside it as ""'
            )
        if number > 1 or not EXCEL_HINT.match(taken[0]):
            yield number, cells
        number += len(taken)
        taken.clear()


def swallows_rows(lines: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether the lines read as one row with a quoted cell are each a whole row themselves."""
    return len(lines) > 1 and all(line.count("\t") >= max(1, len(cells) - 1) for line in lines)
