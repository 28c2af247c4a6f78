"""Which reader a file needs, by what it holds and then by its name."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from tfsumm.corpus import binary, delimited, plain
from tfsumm.corpus.columns import Columns, Need, Table, keyed_table
from tfsumm.corpus.decoding import STANDARD_INPUT, name_of, open_bytes, read_pieces, whole_lines
from tfsumm.corpus.grids import MOST_TITLE_ROWS, grid_table
from tfsumm.corpus.json_rows import LOOKS_LIKE_JSON, json_rows
from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.paths import DELIMITED_SUFFIXES, JSON_SUFFIXES, TARGET_OF, partner, suffix_of
from tfsumm.errors import UserError

HEAD_LINES, HEAD_LENGTH = 200, 1 << 18
NOT_READ = {
    **dict.fromkeys((".pkl", ".pickle", ".pt"), "a pickle can run code; export it as JSON Lines"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), "save it as .xlsx or CSV"),
    **dict.fromkeys((".pdf", ".doc", ".docx", ".rtf"), "save it as plain text"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"), "unpack it first"),
    ".arrow": "save it with the data set's to_parquet()",
}


@contextmanager
def open_table(path: Path, options: ReadOptions, need: Need) -> Iterator[Table]:
    name, suffix = name_of(path), suffix_of(path)
    if suffix in NOT_READ:
        raise UserError(f"{name}: {suffix} files are not read: {NOT_READ[suffix]}")
    with ExitStack() as stack:
        # A file is opened once and never rewound, so that it can be a pipe.
        stream = stack.enter_context(open_bytes(path))
        pieces = stack.enter_context(closing(read_pieces(stream, name, options.encoding)))
        start = b"" if path == STANDARD_INPUT else stream.peek(8)
        target = partner(path, TARGET_OF) if need is Need.PAIRS else None
        if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
            yield keyed_table(binary.parquet_rows(stream, name), name, options, need)
        elif start.startswith(b"PK\x03\x04") or path.suffix.lower() == ".xlsx":
            yield stack.enter_context(binary.workbook_table(stream, name, options, need))
        elif target:
            other = read_pieces(
                stack.enter_context(target.open("rb")), str(target), options.encoding
            )
            rows = plain.parallel_rows(
                pieces, stack.enter_context(closing(other)), name, str(target)
            )
            yield Table(Columns("text", "summary"), rows, f"one text a line; summaries in {target}")
        elif path == STANDARD_INPUT and need is Need.TEXTS:
            yield plain_table(pieces, path, options, need)
        else:
            yield text_table(pieces, path, options, need)


def text_table(pieces: Iterator[str], path: Path, options: ReadOptions, need: Need) -> Table:
    name, suffix = name_of(path), suffix_of(path)
    head = read_head(pieces)
    start, pieces = "".join(head), chain(head, pieces)
    if plain.LOOKS_LIKE_LCSTS.search(start):
        rows = plain.lcsts_rows(pieces, name, options.min_score)
        return keyed_table(rows, name, options, need)
    if suffix in JSON_SUFFIXES or LOOKS_LIKE_JSON.match(start):
        return keyed_table(json_rows(pieces, name), name, options, need)
    if suffix in DELIMITED_SUFFIXES or (suffix != ".story" and is_table(head, options, need)):
        separator = delimited.choose_separator(head, options, "," if suffix == ".csv" else "\t")
        lines = delimited.delimited_lines(whole_lines(pieces), name, separator)
        return grid_table(lines, name, options, need, delimited=True)
    return plain_table(pieces, path, options, need)


def read_head(pieces: Iterator[str]) -> list[str]:
    head, length = [], 0
    for piece in pieces:
        head.append(piece)
        length += len(piece)
        if len(head) >= HEAD_LINES or length >= HEAD_LENGTH:
            break
    return head


def is_table(head: list[str], options: ReadOptions, need: Need) -> bool:
    """For a file whose name does not say so, such as Excel's "Text (tab delimited)"."""
    if need is Need.TEXTS and options.lines:
        return False
    start = "".join(head)
    if plain.HIGHLIGHT.search(start) or (need is not Need.PAIRS and len(head) < 2):
        return False
    if need is Need.PAIRS and "\t" in start and delimited.evenness(head, "\t") > 0.8:
        return True
    # Prose can have a line like "Title, subtitle", so a header alone is not enough.
    separator = delimited.header_separator(head[:MOST_TITLE_ROWS], options)
    return separator is not None and delimited.evenness(head, separator) > 0.8


def plain_table(pieces: Iterator[str], path: Path, options: ReadOptions, need: Need) -> Table:
    name = name_of(path)
    if need is Need.PREDICTIONS:
        return Table(Columns(summary="summary"), plain.prediction_rows(pieces, name))
    parallel = suffix_of(path) in (".src", ".source")
    if need is Need.PAIRS and parallel:
        other = suffix_of(path).replace("src", "tgt").replace("source", "target")
        raise UserError(f"{name}: no summaries; put them beside it in a {other} file of that name")
    if need is Need.TEXTS and (parallel or options.lines or partner(path, TARGET_OF)):
        return Table(Columns("text"), plain.text_rows(pieces, name), "one text a line")
    row = plain.document_row(pieces, name)
    return Table(Columns("text", "highlights", id="id"), iter([row]), is_document=True)
