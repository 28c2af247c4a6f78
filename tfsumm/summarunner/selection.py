"""From each sentence's priority to an extractive summary, in the graph."""

from typing import NamedTuple

import tensorflow as tf

from tfsumm.inference.rows import pad_rows
from tfsumm.text.words import count_words, first_words

NEVER = float("-inf")
"""The priority of a sentence that must not be taken."""


class Selection(NamedTuple):
    summary: tf.Tensor  # [batch]: the chosen sentences in the document's order, one a line
    selected: tf.Tensor  # [batch, sentences]
    truncated: tf.Tensor  # [batch]: no sentence fitted, so the best one was cut


def select(
    sentences: tf.RaggedTensor, priority: tf.Tensor, max_sentences: tf.Tensor, max_words: tf.Tensor
) -> Selection:
    """Takes sentences by falling priority until the next would pass a limit (0: no limit).

    A sentence that is over `max_words` by itself is passed over. sentences: [batch, (sentences)];
    priority: [batch, most sentences]; the limits: [batch].
    """
    splits = tf.cast(sentences.row_splits, tf.int32)
    starts, counts = splits[:-1], splits[1:] - splits[:-1]
    batch, width = tf.shape(priority)[0], tf.shape(priority)[1]
    present = tf.range(width) < counts[:, None]
    ranked_priority, order = tf.math.top_k(tf.where(present, priority, NEVER), width)

    def ranked_lengths() -> tf.Tensor:
        lengths = pad_rows(count_words(sentences.values), starts, counts, width)
        return tf.gather(lengths, order, batch_dims=1)

    limited = tf.reduce_any(max_words > 0)
    lengths = tf.cond(limited, ranked_lengths, lambda: tf.zeros_like(order))
    word_limit, sentence_limit = (
        tf.where(limit > 0, limit, tf.int32.max)[:, None] for limit in (max_words, max_sentences)
    )
    fits = (ranked_priority > NEVER) & (lengths <= word_limit)
    counted = tf.cast(fits, tf.int32)
    taken = fits & (tf.cumsum(counted, 1) <= sentence_limit)
    taken &= tf.cumsum(counted * lengths, 1) <= word_limit
    truncated = (counts > 0) & ~tf.reduce_any(taken, 1)
    taken |= truncated[:, None] & tf.equal(tf.range(width), 0)

    places = tf.reshape(order + tf.range(batch)[:, None] * width, [-1, 1])
    selected = tf.scatter_nd(places, tf.reshape(tf.cast(taken, tf.int32), [-1]), [batch * width])
    selected = tf.reshape(selected > 0, [batch, width])
    rows, columns = tf.unstack(tf.cast(tf.where(selected), tf.int32), 2, axis=1)
    chosen = tf.gather(sentences.values, tf.gather(starts, rows) + columns)
    summary = tf.strings.unsorted_segment_join(chosen, rows, batch, "\n")

    def cut() -> tf.Tensor:
        return tf.where(truncated, first_words(summary, max_words), summary)

    return Selection(tf.cond(tf.reduce_any(truncated), cut, lambda: summary), selected, truncated)
