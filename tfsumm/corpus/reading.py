"""Users' files, in any supported format, as one stream of records."""

from collections.abc import Iterator
from pathlib import Path

from tfsumm import cli
from tfsumm.corpus.cells import to_record
from tfsumm.corpus.columns import Need
from tfsumm.corpus.decoding import name_of
from tfsumm.corpus.formats import open_table
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import AnyPath, Paths, corpus_files, expand
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.files import user_path


def read_records(
    paths: Paths, options: ReadOptions = DEFAULTS, need_summary: bool = True, quiet: bool = False
) -> Iterator[Record]:
    """Every record of the files and folders, in order, those with an empty side included."""
    return read(corpus_files(paths), options, Need.PAIRS if need_summary else Need.TEXTS, quiet)


def read_predictions(path: AnyPath, options: ReadOptions = DEFAULTS) -> Iterator[Record]:
    """A system's output, as a table or one a line. Each record's `summary` is a prediction."""
    return read(expand(user_path(path)), options, Need.PREDICTIONS)


def read(
    files: list[Path], options: ReadOptions, need: Need, quiet: bool = False
) -> Iterator[Record]:
    number = bare_documents = 0
    for file in files:
        with open_table(file, options, need) as table:
            if table.note and not quiet:
                cli.report(f"{name_of(file)}: {table.note}")
            before = number
            for row in table.rows:
                number += 1
                record = to_record(row, table.columns, need, number)
                bare_documents += table.is_document and not record.references
                yield record
        if number == before and len(files) > 1:  # a lone empty file is the caller's to refuse
            cli.report(f"{name_of(file)}: no records")
    if need is Need.PAIRS and number == bare_documents > 0:
        raise UserError(
            f"{name_of(files[0])}: plain text with no summary; end each document with "
            "@highlight lines, or give a table of texts and summaries, or .src and .tgt files"
        )
