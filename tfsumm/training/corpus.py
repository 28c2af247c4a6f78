"""A prepared corpus: its examples, their split, and the vocabulary that they call for."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tfsumm.errors import UserError
from tfsumm.text.special_tokens import SPECIAL_TOKENS
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.columns import Column

HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 2000
ROWS_AT_ONCE = 20_000


class Corpus:
    """Reads a folder that `prepare` wrote. The examples stay on disk."""

    def __init__(self, folder: Path, seed: int, hold_out: bool) -> None:
        self.key = folder.name
        index = json.loads((folder / "index.json").read_text())
        self.by_characters: bool = index["by_characters"]
        self.token_columns: list[str] = index["token_columns"]
        self.spellings: list[str] = index["spellings"]
        self.keys: list[str] = index["keys"]
        self.training_records: int = index["training_records"]
        if not self.keys or not self.training_records:
            raise UserError("no training pair has both a text and a summary; check the columns")
        with np.load(folder / "lengths.npz") as lengths, np.load(folder / "facts.npz") as facts:
            self.lengths = dict(lengths)
            self.cut, self.digests = facts["cut"], facts["digest"]
        self.columns = {
            name: Column.from_lengths(np.memmap(folder / f"{name}.int32", np.int32, "r"), lengths)
            for name, lengths in self.lengths.items()
        }
        usable = np.flatnonzero(np.all([self.lengths[name] for name in self.token_columns], 0))
        self.skipped = len(self.cut) - len(usable)
        validating = usable >= self.training_records
        if hold_out:
            validating = held_out(self.digests[usable], seed)
        self.train, self.valid = usable[~validating], usable[validating]
        if not len(self.train):
            raise UserError(f"{len(usable)} usable pair(s) is too few; give more texts, or --valid")
        if not len(self.valid):
            raise UserError("no validation pair has both a text and a summary; check the columns")
        self.counts = self.count(self.train)

    def tokens(self, rows: np.ndarray) -> Iterator[Column]:
        """The token columns of `rows`, a part at a time, as numbers of `spellings`."""
        for start in range(0, len(rows), ROWS_AT_ONCE):
            for name in self.token_columns:
                yield self.columns[name].take(rows[start : start + ROWS_AT_ONCE])

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How often `rows` hold each spelling."""
        counts = np.zeros(len(self.keys), np.int64)
        for column in self.tokens(rows):
            counts += np.bincount(column.values, minlength=len(counts))
        return counts

    def vocabulary(self, size: int) -> Vocabulary:
        """The special tokens, then the commonest tokens of the training part."""
        uses: dict[str, dict[str, int]] = {}
        for key, spelling, count in zip(
            self.keys, self.spellings, self.counts.tolist(), strict=True
        ):
            if count and key not in SPECIAL_TOKENS:
                uses.setdefault(key, {})[spelling] = count
        keys = sorted(uses, key=lambda key: -sum(uses[key].values()))[: size - len(SPECIAL_TOKENS)]
        spellings = [usual_spelling(uses[key]) for key in keys]
        return Vocabulary(
            [*SPECIAL_TOKENS, *keys], [*SPECIAL_TOKENS, *spellings], self.by_characters
        )

    def ids(self, vocabulary: Vocabulary) -> np.ndarray:
        """Each spelling's id. The tokens that the vocabulary lacks get ids past its end."""
        ids = {key: number for number, key in enumerate(vocabulary.keys)}
        return np.array([ids.setdefault(key, len(ids)) for key in self.keys], np.int32)

    def coverage(self, vocabulary: Vocabulary, counts: np.ndarray) -> float:
        """The share of the counted tokens that the vocabulary holds."""
        return float(counts[self.ids(vocabulary) < len(vocabulary)].sum() / counts.sum())

    def facts(self, vocabulary: Vocabulary) -> dict[str, Any]:
        """Counts alone, so that an export's card can hold them."""
        train, valid = (self.coverage(vocabulary, c) for c in (self.counts, self.count(self.valid)))
        lengths = {name: self.lengths[name][self.train] for name in self.token_columns}
        return {
            "training_pairs": len(self.train),
            "validation_pairs": len(self.valid),
            "skipped_pairs": self.skipped,
            "cut_pairs": int(self.cut[self.train].sum()),
            "shared_texts": int(np.isin(self.digests[self.valid], self.digests[self.train]).sum()),
            "tokens": {
                name: {"median": round(np.median(each)), "most": int(each.max())}
                for name, each in lengths.items()
            },
            "coverage": {"training": round(train, 6), "validation": round(valid, 6)},
        }


def describe(
    facts: dict[str, Any], vocabulary: Vocabulary, example_settings: dict[str, Any]
) -> str:
    """What a user should check before hours of training."""
    limits = (f"{key}={value}" for key, value in example_settings.items() if key.startswith("max_"))
    coverage = facts["coverage"]
    lines = [
        f"pairs: {facts['training_pairs']:,} for training, {facts['validation_pairs']:,} for "
        f"validation; {facts['skipped_pairs']:,} skipped (an empty side, or a text over 1 MiB)",
        *(
            f"{name} length as read: median {length['median']:,}, most {length['most']:,} tokens"
            for name, length in facts["tokens"].items()
        ),
        f"cut to fit {', '.join(limits)}: {facts['cut_pairs']:,} training pairs",
        f"vocabulary: {len(vocabulary):,} tokens; coverage {coverage['training']:.1%} of training, "
        f"{coverage['validation']:.1%} of validation",
        f"texts shared between training and validation: {facts['shared_texts']:,}",
    ]
    return "\n".join(lines)


def held_out(digests: np.ndarray, seed: int) -> np.ndarray:
    """A seeded part of the texts, with every copy of each, so that none is on both sides."""
    texts = np.unique(digests)
    count = min(max(round(HELD_OUT_SHARE * len(texts)), 1), MOST_HELD_OUT, len(texts))
    return np.isin(digests, np.random.default_rng(seed).choice(texts, count, replace=False))


def usual_spelling(uses: dict[str, int]) -> str:
    """The commonest spelling, unless its capital mostly comes of starting a sentence."""
    commonest = max(uses, key=uses.__getitem__)
    lower = commonest.lower()
    return (
        lower if commonest.istitle() and 10 * uses.get(lower, 0) >= uses[commonest] else commonest
    )
