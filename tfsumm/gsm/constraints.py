"""What a headline may not say, however likely the model finds it."""

import numpy as np
import tensorflow as tf

from tfsumm.gsm.settings import GsmSettings
from tfsumm.layers.indexing import add_at
from tfsumm.text.special_tokens import GAP, PAD, START, UNKNOWN
from tfsumm.text.vocabulary import Vocabulary


def freely_written(vocabulary: Vocabulary, copy_numbers: bool) -> np.ndarray:
    """1 for each token that may be written though the source lacks it. A made-up figure is a
    wrong result, so with `copy_numbers` no token with a digit is."""
    has_digit = np.array([any(map(str.isdigit, key)) for key in vocabulary.keys])
    free = ~(has_digit & copy_numbers)
    free[[PAD, UNKNOWN, START]] = False
    return free.astype(np.float32)


class Constraints:
    """For one batch of sources, [batch, time] extended ids."""

    def __init__(self, source: tf.Tensor, free: np.ndarray, settings: GsmSettings) -> None:
        self.ngram, self.no_stutter = settings.no_repeat_ngram, settings.no_stutter
        batch, time = tf.shape(source)[0], tf.shape(source)[1]
        allowed = tf.tile(tf.pad(free, [[0, time]])[None], [batch, 1])
        allowed = add_at(allowed, source, tf.cast(source != PAD, tf.float32))
        self.allowed = tf.minimum(allowed, 1)[:, None]  # [batch, 1, extended vocabulary]
        self.doubled = tf.where(source[:, 1:] == source[:, :-1], source[:, 1:], PAD)[:, None, None]

    def banned(self, history: tf.Tensor) -> tf.Tensor:
        """history: [batch, beams, length] -> the ids that may not come next, among PADs."""
        history = tf.pad(history, [[0, 0], [0, 0], [max(self.ngram, 3), 0]], constant_values=START)
        third_last, second_last, last = tf.split(history[:, :, -3:], 3, 2)
        # A gap stands between two things: never first, never twice.
        banned = [tf.where((last == START) | (last == GAP), GAP, PAD)]
        if self.ngram:
            banned.append(repeats(history, self.ngram))
        if self.no_stutter:
            may_double = tf.reduce_any(last[:, :, :, None] == self.doubled, 3)
            banned.append(tf.where(may_double, PAD, last))
            banned.append(tf.where((last == third_last) & (last != second_last), second_last, PAD))
        return tf.concat(banned, 2)


def repeats(history: tf.Tensor, size: int) -> tf.Tensor:
    """The tokens that have already followed the last `size` - 1, among PADs."""
    followers = history[:, :, size - 1 :]
    for back in range(1, size):
        recent = history[:, :, -back, None]
        followers = tf.where(history[:, :, size - 1 - back : -back] == recent, followers, PAD)
    return followers
