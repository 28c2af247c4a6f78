"""ROUGE-1, ROUGE-2 and ROUGE-L of one summary, computed by rouge-score."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

from rouge_score.rouge_scorer import RougeScorer

from tfsumm.evaluation.tokens import Tokenize, tokenizer_for

# The Perl script's ROUGE-L, which papers report, is `rougeLsum`: each line is a sentence.
MEASURES = ("rouge1", "rouge2", "rougeLsum")


class Rouge(NamedTuple):
    """F1 x 100."""

    rouge1: float
    rouge2: float
    rougeL: float


def rouge(references: str | Sequence[str], prediction: str) -> Rouge:
    """Scores `prediction`. Of several references, each measure takes the one that suits it best."""
    references = [references] if isinstance(references, str) else references
    scores = scorer(tokenizer_for("\n".join(references))).score_multi(references, prediction)
    return Rouge(*(100.0 * scores[measure].fmeasure for measure in MEASURES))


@cache
def scorer(tokenize: Tokenize) -> RougeScorer:
    return RougeScorer(MEASURES, tokenizer=SimpleNamespace(tokenize=tokenize))
