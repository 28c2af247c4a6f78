"""What `explain` returns. The renderers import these classes, so they are imported late."""

import os
import shutil
import sys
from dataclasses import asdict, dataclass, fields
from typing import Any, TextIO

import numpy as np

from tfsumm.summarizer import Summary

LISTED_IN_A_NOTEBOOK = 10


class Explanation(Summary):
    """A summary with its reasons. This class itself is for a text that got no summary."""

    def as_dict(self) -> dict[str, Any] | None:
        """Every number, as JSON can hold it."""
        return None

    def show(self, file: TextIO | None = None) -> None:
        """Prints it at the terminal's width, and in colour if `file` is one."""
        file = file or sys.stdout
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        print(self._drawn(colour=wanted and file.isatty()), file=file)

    def html(self) -> str:
        """A whole page, which needs no other file."""
        from tfsumm.explanations import page

        return page.OPENING + page.section(self) + page.CLOSING

    def _drawn(self, colour: bool) -> str:
        from tfsumm.explanations.terminal import render

        return render(self, shutil.get_terminal_size((100, 24)).columns, colour)

    def __repr__(self) -> str:
        return self._drawn(colour=False)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    """A list that a notebook can draw."""

    def _repr_html_(self) -> str:
        from tfsumm.explanations import page

        sections = "".join(map(page.section, self[:LISTED_IN_A_NOTEBOOK]))
        rest = len(self) - LISTED_IN_A_NOTEBOOK
        return page.STYLE + sections + (f"<p>and {rest:,} more</p>" if rest > 0 else "")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    selected: bool
    probability: float
    """From a baseline, the weight that its rule gives."""

    @property
    def score(self) -> float:
        """What sentences are ranked by."""
        return self.probability

    @property
    def is_ruled_out(self) -> bool:
        return self.probability == 0


@dataclass(frozen=True, slots=True)
class ScoredSentence(Sentence):
    """With the terms that sum to its logit."""

    content: float
    salience: float
    novelty: float
    absolute_position: float
    relative_position: float
    bias: float

    @property
    def position(self) -> float:
        return self.absolute_position + self.relative_position

    @property
    def score(self) -> float:
        """The logit, which still tells sentences apart where the probability rounds to 0 or 1."""
        return self.content + self.salience + self.novelty + self.position + self.bias

    @property
    def is_ruled_out(self) -> bool:
        """Its probability may only have rounded to 0."""
        return False


@dataclass(frozen=True, repr=False)
class ExtractiveExplanation(Explanation):
    sentences: tuple[Sentence, ...]
    """All of the document's, in order."""

    def as_dict(self) -> dict[str, Any]:
        return {"sentences": [rounded(asdict(sentence)) for sentence in self.sentences]}


@dataclass(frozen=True, repr=False, eq=False)
class AbstractiveExplanation(Explanation):
    """An array is None where the architecture lacks that part."""

    source: str
    """The text that was given."""
    source_tokens: tuple[str, ...]
    """[time]: the part of it that was read."""
    summary_tokens: tuple[str, ...]
    """[steps]; a space that the model chose to write is one of them."""
    attention: np.ndarray | None = None
    """[steps, time]"""
    copy_probability: np.ndarray | None = None
    """[steps]: the share of each token's probability that came from copying."""
    match: np.ndarray | None = None
    """[time, time]: how much each token draws on each other."""
    gate: np.ndarray | None = None
    """[time]: how much of each token's state is let through, from 0 to 1."""

    @property
    def copied(self) -> list[bool]:
        """[steps]"""
        if self.copy_probability is None:
            return [False] * len(self.summary_tokens)
        return (self.copy_probability > 0.5).tolist()

    @property
    def attended(self) -> list[int] | None:
        """[steps]: the place in `source_tokens` that got the most attention; for a copied token,
        the most among the places that hold it."""
        if self.attention is None:
            return None
        source, written = np.char.lower(self.source_tokens), np.char.lower(self.summary_tokens)
        origins = (written[:, None] == source) & np.array(self.copied)[:, None]
        return (self.attention + origins).argmax(1).tolist()  # no weight is over 1

    def as_dict(self) -> dict[str, Any]:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        outputs = (name for name in parts if name not in ("text", "status", "source"))
        return rounded({name: parts[name] for name in outputs if parts[name] is not None})


def rounded(values: dict[str, Any]) -> dict[str, Any]:
    def short(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.astype(float).round(4).tolist()
        return round(value, 4) if isinstance(value, float) else value

    return {name: short(value) for name, value in values.items()}
