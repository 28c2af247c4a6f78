"""The tokens that a model knows, and their ids inside the graph."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import tensorflow as tf

from tfsumm.errors import UserError
from tfsumm.text.characters import HAN, KANA, contains, true_positions
from tfsumm.text.special_tokens import SPECIAL_TOKENS, UNKNOWN

_CHINESE = re.compile(f"[{HAN}{KANA}]")
_LETTERS_IN_A_WORD = 5
_FAMILIAR_ONE_IN = 5


@dataclass(frozen=True)
class Vocabulary:
    """A token's id is its place in `keys`, which starts with `SPECIAL_TOKENS`."""

    keys: list[str]
    spellings: list[str]
    """The usual written form of each key."""
    by_characters: bool

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def is_chinese(self) -> bool:
        """Judged by the commonest keys: the rare ones are names and numbers in any language."""
        words = [key for key in self.keys[len(SPECIAL_TOKENS) :][:200] if key.isalpha()]
        return 2 * sum(map(bool, map(_CHINESE.match, words))) > len(words)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls(**json.loads(Path(path).read_bytes()))
        except (ValueError, TypeError) as error:
            raise UserError(f"{path} is damaged; restore it from a copy") from error


class Lookup(tf.Module):
    """A vocabulary as tensors. The exported module must hold it, so that it is saved."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(name="lookup")
        self.size = len(vocabulary)
        self.by_characters = vocabulary.by_characters
        ids = tf.range(self.size, dtype=tf.int32)
        self.table = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(tf.constant(vocabulary.keys), ids), UNKNOWN
        )
        # Variables are saved once; a constant would be copied into every signature.
        self._spellings = tf.Variable(vocabulary.spellings, trainable=False, name="spellings")
        self._evidence = tf.Variable(_evidence(vocabulary), trainable=False, name="evidence")

    @property
    def spellings(self) -> tf.Variable:
        """string[vocabulary]."""
        return self._spellings

    def ids(self, keys: tf.Tensor) -> tf.Tensor:
        """string[n] -> int32[n], UNKNOWN for a key that the vocabulary lacks."""
        return self.table.lookup(tf.convert_to_tensor(keys, tf.string))

    def is_familiar(self, keys: tf.RaggedTensor, ids: tf.Tensor) -> tf.Tensor:
        """keys [batch, (tokens)] and their flat ids -> bool[batch]: a fifth of the words are known.

        Numbers and punctuation belong to no language, so they count neither way.
        """
        unknown = true_positions(tf.equal(ids, UNKNOWN))
        foreign = contains(tf.gather(keys.values, unknown), r"\pL")
        evidence = tf.tensor_scatter_nd_sub(
            tf.gather(self._evidence, ids),
            tf.expand_dims(unknown, 1),
            tf.cast(foreign, tf.int64) * _LETTERS_IN_A_WORD,
        )
        totals = tf.gather(tf.pad(tf.cumsum(evidence), [[1, 0]]), keys.row_splits)
        return totals[1:] >= totals[:-1]


def _evidence(vocabulary: Vocabulary) -> np.ndarray:
    """int64[vocabulary]: how much each token speaks for a known language, counted in letters."""
    lettered = np.array([any(map(str.isalpha, key)) for key in vocabulary.keys])
    lettered[: len(SPECIAL_TOKENS)] = False
    evidence = lettered.astype(np.int64) * _LETTERS_IN_A_WORD * (_FAMILIAR_ONE_IN - 1)
    if vocabulary.by_characters and vocabulary.is_chinese:
        # A Chinese vocabulary holds the whole alphabet, and still knows no English.
        chinese = np.array([bool(_CHINESE.match(key)) for key in vocabulary.keys])
        evidence[lettered & ~chinese] = -1
    return evidence
