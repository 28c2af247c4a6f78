"""The sentences that come closest to a reference: SummaRuNNer's labels, and a ceiling for it."""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, pairwise

from rouge_score.scoring import fmeasure

from tfsumm.evaluation.tokens import tokenizer_for


class Ngrams:
    """A reference's n-grams as bits of an integer: a run of bits for each, one an occurrence.

    A count fills its run from the low end, so `a & b` holds the lesser count of every n-gram and
    ROUGE's clipped matches are one `bit_count`.
    """

    def __init__(self, ngrams: Iterable[Hashable]) -> None:
        self.runs: dict[Hashable, int] = {}
        self.total = 0
        for ngram, count in Counter(ngrams).items():
            self.runs[ngram] = ((1 << count) - 1) << self.total
            self.total += count

    def found_in(self, ngrams: Iterable[Hashable]) -> int:
        bits = 0
        for run in filter(None, map(self.runs.get, ngrams)):
            free = run & ~bits
            bits |= free & -free
        return bits

    def missing_from(self, ngrams: Iterable[Hashable]) -> int:
        bits = (1 << self.total) - 1
        for run in filter(None, map(self.runs.get, ngrams)):
            bits ^= (1 << (bits & run).bit_length()) >> 1
        return bits

    def f1(self, matches: int, length: int) -> float:
        """In rouge-score's order of operations, so that ties fall the same way."""
        return fmeasure(matches / length, matches / self.total) if matches else 0.0


def greedy_selection(
    sentences: Sequence[str], reference: str, limit: int | None = None
) -> list[int]:
    """Adds the sentence that most raises ROUGE-1 F1 + ROUGE-2 F1 until none does; the first wins
    a tie. The selection is scored in document order, and its indices are returned in that order.
    """
    tokenize = tokenizer_for(reference)
    wanted = tokenize(reference)
    unigrams, bigrams = Ngrams(wanted), Ngrams(pairwise(wanted))
    tokens = [tokenize(sentence) for sentence in sentences]
    # A sentence that shares no token with the reference can only lower the score.
    candidates = {
        index: (shared, bigrams.found_in(pairwise(own)))
        for index, own in enumerate(tokens)
        if (shared := unigrams.found_in(own))
    }

    def joined(indices: list[int]) -> list[str]:
        return list(chain.from_iterable(tokens[index] for index in sorted(indices)))

    chosen: list[int] = []
    best = 0.0
    while limit is None or len(chosen) < limit:
        text = joined(chosen)
        missing1, missing2 = unigrams.missing_from(text), bigrams.missing_from(pairwise(text))
        matched1 = unigrams.total - missing1.bit_count()
        matched2 = bigrams.total - missing2.bit_count()
        # The tokens on either side of each place where a sentence can go.
        ends = [None, *(tokens[index][-1] for index in chosen)]
        starts = [*(tokens[index][0] for index in chosen), None]
        winner, known = None, bigrams.runs
        for index, (shared1, shared2) in candidates.items():
            own, place = tokens[index], bisect(chosen, index)
            end, start = ends[place], starts[place]
            if (end, own[0]) in known or (own[-1], start) in known or (end, start) in known:
                # Rare: it makes or breaks a matching bigram that spans two sentences.
                matches2 = bigrams.found_in(pairwise(joined([*chosen, index]))).bit_count()
            else:
                matches2 = matched2 + (shared2 & missing2).bit_count()
            matches1 = matched1 + (shared1 & missing1).bit_count()
            length = len(text) + len(own)
            score = unigrams.f1(matches1, length) + bigrams.f1(matches2, length - 1)
            if score > best:
                best, winner = score, index
        if winner is None:
            break
        chosen = sorted([*chosen, winner])
        del candidates[winner]
    return chosen
