"""Rows of different lengths in two flat arrays: how examples are kept, in memory and on disk."""

from typing import NamedTuple, Self

import numpy as np


class Column(NamedTuple):
    values: np.ndarray
    splits: np.ndarray  # row i is values[splits[i] : splits[i + 1]]

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: np.ndarray | list[int]) -> Self:
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.splits)

    def row(self, index: int) -> np.ndarray:
        return self.values[self.splits[index] : self.splits[index + 1]]

    def take(self, rows: np.ndarray) -> "Column":
        starts = self.splits[rows]
        lengths = self.splits[rows + 1] - starts
        taken = Column.from_lengths(self.values[:0], lengths).splits
        places = np.repeat(starts - taken[:-1], lengths) + np.arange(taken[-1])
        return Column(np.asarray(self.values[places]), taken)
