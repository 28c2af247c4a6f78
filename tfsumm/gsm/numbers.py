"""Keeps a headline from holding a number that its source lacks: a made-up figure is wrong.

A number is a whole run of digits with its decimal points, so 3 is not excused by 2013.
"""

from typing import NamedTuple

import tensorflow as tf

from tfsumm.layers.indexing import add_at
from tfsumm.text.characters import contains
from tfsumm.text.neighbours import after, before
from tfsumm.text.special_tokens import END, PAD, START

OTHER, DIGITS, POINT = range(3)
TINY = 1e-30


def kinds_of(keys: tf.Tensor) -> tf.Tensor:
    return tf.where(contains(keys, r"\p{Nd}"), DIGITS, tf.where(keys == ".", POINT, OTHER))


class Places(NamedTuple):
    """Where a text's tokens stand in its numbers."""

    kinds: tf.Tensor
    count: tf.Tensor  # the number's tokens up to this one; 0 outside a number
    left: tf.Tensor  # its tokens from this one on; 0 outside a number


def places_of(keys: tf.RaggedTensor, spaced: tf.RaggedTensor) -> Places:
    """[all tokens] each, of whole texts: a window may end inside a number."""
    kinds, rows = kinds_of(keys.values), keys.value_rowids()
    touches = ~spaced.values & (rows == before(rows, -1))
    digits = kinds == DIGITS
    decimal = (kinds == POINT) & touches & before(digits) & after(digits & touches)
    inside = digits | decimal
    first = inside & ~(touches & before(inside))
    counted = tf.cast(inside, tf.int32)
    which, place = tf.cumsum(tf.cast(first, tf.int32)), tf.range(tf.size(kinds))
    starts = tf.pad(tf.cast(tf.where(first)[:, 0], tf.int32), [[1, 0]])
    sizes = tf.math.unsorted_segment_sum(counted, which, tf.size(starts))
    offset = place - tf.gather(starts, which)
    return Places(kinds, counted * (offset + 1), counted * (tf.gather(sizes, which) - offset))


def without_inner_spaces(spaced: tf.Tensor, kinds: tf.Tensor) -> tf.Tensor:
    """Digits that the search spells side by side are one number, wherever else the source has
    them apart."""
    return spaced & ~((kinds != OTHER) & before(kinds != OTHER))


class WholeNumbers:
    """Where a number is one token: it must be the source's, and may not touch another."""

    def __init__(self, source: tf.Tensor, places: Places, vocabulary_kinds: tf.Tensor) -> None:
        """source and places: [batch, time]."""
        self.source, self.places = source, places
        known = tf.tile(vocabulary_kinds[None], [tf.shape(source)[0], 1])
        self.kinds = tf.concat([known, places.kinds], 1)  # of each extended id
        digits = tf.where(places.kinds == DIGITS, source, PAD)
        most = tf.reduce_max(tf.math.count_nonzero(digits, 1, dtype=tf.int32))
        self.digits = tf.math.top_k(digits, most).values[:, None]

    def copyable(self) -> tf.Tensor:
        """[batch, time]: the tokens that `restrict` lets through when nothing stands before."""
        return (self.places.kinds != DIGITS) | (self.places.count + self.places.left == 2)

    def joins(self, recent: tf.Tensor) -> tf.Tensor:
        """recent: [batch, beams, n] ids, the last first -> whether a digit after each of them but
        the oldest would lengthen a number."""
        kinds = tf.gather(self.kinds, recent, batch_dims=1)
        digits = kinds == DIGITS
        return digits[:, :, :-1] | ((kinds[:, :, :-1] == POINT) & digits[:, :, 1:])

    def restrict(
        self, probabilities: tf.Tensor, allowed: tf.Tensor, banned: tf.Tensor, written: "Written"
    ) -> tuple[tf.Tensor, tf.Tensor]:
        joined = tf.where(self.joins(written.recent(2)), self.digits, PAD)
        return probabilities * allowed, tf.concat([banned, joined], 2)


class SpelledNumbers(WholeNumbers):
    """Where every character is a token: a number is begun only if the source has one that begins
    so and there is room for it, and then it is finished, whatever the other rules say."""

    def __init__(self, source: tf.Tensor, places: Places, vocabulary_kinds: tf.Tensor) -> None:
        super().__init__(source, places, vocabulary_kinds)
        self.longest = tf.maximum(tf.reduce_max(places.count), 1)
        back, place = tf.range(self.longest), tf.range(tf.shape(source)[1])
        self.spelled = tf.gather(source, tf.maximum(place[:, None] - back, 0), axis=1)[:, None]
        self.past_start = (back >= places.count[:, :, None])[:, None]
        length = tf.math.count_nonzero(source, 1, keepdims=True, dtype=tf.int32)
        self.in_window = (place + places.left <= length)[:, None]

    def copyable(self) -> tf.Tensor:
        return self.places.kinds != DIGITS

    def restrict(
        self, probabilities: tf.Tensor, allowed: tf.Tensor, banned: tf.Tensor, written: "Written"
    ) -> tuple[tf.Tensor, tf.Tensor]:
        count, left = self.places.count[:, None], self.places.left[:, None]
        recent = written.recent(self.longest + 2)
        joins = self.joins(recent)
        # The places of the source whose number, up to there, is the one being written.
        same = (recent[:, :, None, : self.longest] == self.spelled) | self.past_start
        is_longer = tf.gather(joins, self.places.count, axis=2, batch_dims=1)
        reached = tf.reduce_all(same, 3) & (count > 0) & ~is_longer
        in_number = joins[:, :, :1]
        may_stop = ~in_number | tf.reduce_any(reached & (left == 1), 2, keepdims=True)
        may_follow = (before(reached) & (count > 1)) | (~in_number & (count == 1))
        may_follow &= self.in_window & (left <= written.room[:, None, None])

        others = may_stop & ~(in_number & (self.kinds == POINT)[:, None])
        allowed *= tf.cast(others, tf.float32)
        allowed = add_at(allowed, self.source[:, None], tf.cast(may_follow, tf.float32))
        return (probabilities + TINY) * tf.minimum(allowed, 1), tf.where(may_stop, banned, END)


class Written(NamedTuple):
    history: tf.Tensor  # [batch, beams, length]
    max_length: tf.Tensor  # [batch]

    @property
    def room(self) -> tf.Tensor:
        return self.max_length - tf.shape(self.history)[2]

    def recent(self, count: tf.Tensor | int) -> tf.Tensor:
        """The last `count` tokens, the last first; START before the first."""
        padded = tf.pad(self.history, [[0, 0], [0, 0], [count, 0]], constant_values=START)
        return padded[:, :, : -count - 1 : -1]
