"""What GSM reads of a text, in training and when served: its window and its extended ids."""

import tensorflow as tf

from tfsumm.text.sentences import split_sentences
from tfsumm.text.tokens import tokenize


def window_lengths(
    texts: tf.Tensor, lengths: tf.Tensor, window: int, by_characters: bool
) -> tf.Tensor:
    """How many of each text's `lengths` tokens are read: the leading sentences that fit the
    window, or as much of the first as does."""
    too_long = lengths > window

    def fitted() -> tf.Tensor:
        sentences = split_sentences(tf.where(too_long, texts, ""))[:, :window]
        sizes = tokenize(sentences.values, by_characters).row_lengths()
        ends = tf.cumsum(sentences.with_values(tf.cast(sizes, tf.int32)).to_tensor(), 1)
        fitting = tf.reduce_max(tf.where(ends <= window, ends, 0), 1)
        return tf.where(too_long, tf.where(fitting > 0, fitting, window), lengths)

    return tf.cond(tf.reduce_any(too_long), fitted, lambda: lengths)


def extended(source: tf.Tensor, known: tf.Tensor, vocabulary_size: int) -> tf.Tensor:
    """source: [batch, time], equal ids for equal tokens. Each token that is not `known` becomes
    `vocabulary_size` + the place where its row first holds it."""
    return tf.where(known, source, vocabulary_size + first_places(source, source))


def first_places(tokens: tf.Tensor, source: tf.Tensor) -> tf.Tensor:
    """Where each row of `source` first holds each of its row's `tokens`; its width if nowhere."""
    width = tf.shape(source)[1]
    same = tf.equal(tokens[:, :, None], source[:, None, :])
    return tf.reduce_min(tf.where(same, tf.range(width), width), 2)
