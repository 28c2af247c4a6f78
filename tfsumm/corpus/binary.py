"""Parquet files and Excel workbooks. Their libraries are slow to import, so they come late."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from tfsumm.corpus.columns import SAMPLE_ROWS, Need, Table
from tfsumm.corpus.grids import Line, filled, grid_table, named_header
from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.records import Row
from tfsumm.errors import UserError


@contextmanager
def blaming(name: str, kind: str) -> Iterator[None]:
    """A damaged file can make these libraries raise almost anything."""
    try:
        yield
    except (UserError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise UserError(
            f"{name}: this is not a whole {kind} ({error!s:.100}); download or save it again"
        ) from None


def parquet_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    from pyarrow import parquet

    with blaming(name, "Parquet file"):
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        batches = file.iter_batches(batch_size=512, use_threads=False)
        rows = (fields for batch in batches for fields in batch.to_pylist())
        for number, fields in enumerate(rows, 1):
            yield f"{name}:{number}", fields


@contextmanager
def workbook_table(
    stream: IO[bytes], name: str, options: ReadOptions, need: Need
) -> Iterator[Table]:
    """The first sheet with a known header; failing that, the first that is not empty."""
    import openpyxl

    with blaming(name, "Excel workbook"), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    with closing(workbook):
        heads = {
            sheet: [cells for _, cells in islice(sheet_lines(sheet, name), SAMPLE_ROWS)]
            for sheet in workbook.worksheets
            if sheet.sheet_state == "visible"
        }
        used = [sheet for sheet, head in heads.items() if head]
        named = [sheet for sheet in used if named_header(heads[sheet], options) is not None]
        sheet = next(iter(named + used), None)
        lines = iter(()) if sheet is None else sheet_lines(sheet, name)
        table = grid_table(lines, name, options, need, delimited=False)
        if sheet is not None and len(used) > 1:
            note = f'{table.note}; only the sheet "{sheet.title}" of {len(used)} is read'
            table = Table(table.columns, table.rows, note)
        yield table


def sheet_lines(sheet: Any, name: str) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a wrong size, which would lose rows
    with blaming(name, "Excel workbook"):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [
                unescape(value) if isinstance(value, str) else "" if value is None else value
                for value in values
            ]
            if filled(cells):
                yield number, cells
