"""Which reader a file needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfsumm.corpus.columns import Need, Table, keyed_table
from tfsumm.corpus.decoding import name_of, open_bytes, read_pieces
from tfsumm.corpus.json_rows import json_rows
from tfsumm.corpus.options import ReadOptions


@contextmanager
def open_table(path: Path, options: ReadOptions, need: Need) -> Iterator[Table]:
    name = name_of(path)
    with open_bytes(path) as stream:
        rows = json_rows(read_pieces(stream, name, options.encoding), name)
        yield keyed_table(rows, name, options, need)
