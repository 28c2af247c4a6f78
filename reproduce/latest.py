"""The latest pairs of each of a corpus's sources: a house style drifts over the years."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfsumm.corpus.records import Record
from tfsumm.files import written_atomically


@dataclass(frozen=True)
class Latest:
    pattern: str
    count: int
    """For each value of the `source` column, within which ids must sort by date."""

    def write(self, records: Iterable[Record], folder: Path) -> Path:
        sources: defaultdict[str, list[Record]] = defaultdict(list)
        for record in sorted(records, key=lambda record: record.id):
            sources[record.fields.get("source", "")].append(record)
        kept = (record for name in sorted(sources) for record in sources[name][-self.count :])
        pairs = ({"text": record.text, "summary": record.summary} for record in kept)
        path = folder / f"{Path(self.pattern).parent.name}-latest-{self.count}.jsonl"
        with written_atomically(path) as partial:
            partial.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
        return path
