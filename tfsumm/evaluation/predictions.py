"""Files of predictions: one summary a record, in the corpus's order."""

import re
from collections.abc import Sequence
from itertools import islice

from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.paths import AnyPath
from tfsumm.corpus.reading import read_predictions
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.summarizer import Status, Summary

SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?] +[A-Z]|\w \. \w")


def matching_predictions(
    path: AnyPath, records: Sequence[Record], reading: ReadOptions, first: int | None = None
) -> list[Summary]:
    """A summary for each record. If `records` were cut at `first`, so is the file."""
    limit = first if first == len(records) else None
    predictions = list(islice(read_predictions(path, reading), limit))
    if len(predictions) != len(records):
        raise UserError(
            f"{path} has {len(predictions):,} predictions for {len(records):,} records; "
            "give one a record, or use --first"
        )
    same_ids = {each.id for each in predictions} == {record.id for record in records}
    if has_own_ids(predictions) and (same_ids or has_own_ids(records)):
        for prediction, record in zip(predictions, records, strict=True):
            if prediction.id != record.id:
                raise UserError(
                    f"{prediction.where} has the id {prediction.id} but {record.where} has "
                    f"{record.id}; put the predictions in the corpus's order"
                )
    return [Summary(each.summary, status_of(each)) for each in predictions]


def has_own_ids(records: Sequence[Record]) -> bool:
    """False if the reader only numbered them."""
    renamed = any(record.id != str(number) for number, record in enumerate(records, 1))
    return renamed or all(record.id in map(str, record.fields.values()) for record in records)


def status_of(prediction: Record) -> Status:
    """A file that tfsumm wrote says why a summary is missing."""
    if prediction.summary:
        return Status.OK
    given = prediction.fields.get("status")
    return next((status for status in Status if status == given), Status.EMPTY)


def mostly_paragraphs(texts: Sequence[str]) -> bool:
    """Whether sentences seem to share a line. Only ever a reason for a warning."""
    paragraphs = sum("\n" not in text and bool(SENTENCE_BREAK.search(text)) for text in texts)
    return 2 * paragraphs > len(texts)
