"""A system's mean ROUGE over a corpus, as a row of a table."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.evaluation.rouge import rouge
from tfsumm.summarizer import Summary


@dataclass(frozen=True)
class Row:
    system: str
    count: int
    """The records that were scored: those with a reference."""
    rouge1: float
    rouge2: float
    rougeL: float
    results: list[tuple[Record, Summary]] = field(default_factory=list, repr=False)

    def as_json(self) -> str:
        scores = {name: round(getattr(self, name), 4) for name in ("rouge1", "rouge2", "rougeL")}
        return json.dumps({"system": self.system, "count": self.count, **scores})


def with_references(records: Sequence[Record]) -> list[Record]:
    if found := [record for record in records if record.references]:
        return found
    raise UserError("no record has a reference summary; check the files and --summary-column")


def score(system: str, records: Sequence[Record], summaries: Sequence[Summary]) -> Row:
    """A missing summary scores zero, so that a system gains nothing by refusing hard texts."""
    count = len(with_references(records))
    results = list(zip(records, summaries, strict=True))
    scores = [rouge(record.references, made.text) for record, made in results if record.references]
    rouge1, rouge2, rouge_l = map(fmean, zip(*scores, strict=True))
    return Row(system, count, rouge1, rouge2, rouge_l, results)


def format_table(rows: Sequence[Row]) -> str:
    width = max(map(len, ["system", *(row.system for row in rows)]))
    lines = [f"{'system':<{width}}    count  ROUGE-1  ROUGE-2  ROUGE-L"]
    for row in rows:
        scores = "".join(f"{value:9.2f}" for value in (row.rouge1, row.rouge2, row.rougeL))
        lines.append(f"{row.system:<{width}}{row.count:9,}{scores}")
    return "\n".join(lines)
