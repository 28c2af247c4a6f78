"""Picks tokens from [batch, beams, tokens] a block at a time: `top_k` and `cumsum` are slow for
each value, and a block's maximum or sum is quick to find."""

import tensorflow as tf

BLOCK = 32


def largest(values: tf.Tensor, count: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
    """`top_k`, as far as the values are above zero."""
    blocks, first = in_blocks(values, count)
    kept = tf.math.top_k(row_a_beam(tf.reduce_max(blocks, 1), first), count).indices
    best, places = tf.math.top_k(row_a_beam(tf.gather(blocks, first + kept), first), count)
    ids = tf.gather(kept, places // BLOCK, batch_dims=2) * BLOCK + places % BLOCK
    return best, tf.minimum(ids, tf.shape(values)[2] - 1)


def drawn(odds: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
    """draws: [batch, beams, 1], uniform in [0, 1) -> [batch, beams], each with these odds."""
    blocks, first = in_blocks(odds, 1)
    sums = row_a_beam(tf.reduce_sum(blocks, 1), first)
    ends = tf.cumsum(sums, 2)
    mark = draws * ends[:, :, -1:]
    block = tf.searchsorted(ends, mark)
    within = tf.cumsum(row_a_beam(tf.gather(blocks, first + block), first), 2)
    mark -= tf.gather(ends - sums, block, batch_dims=2)
    # Rounding may put the mark just past the block's end.
    return (block * BLOCK + tf.searchsorted(within, tf.minimum(mark, within[:, :, -1:])))[:, :, 0]


def in_blocks(values: tf.Tensor, fewest: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
    """-> [all blocks, BLOCK], filled up with zeros, and each beam's first: [batch, beams, 1]."""
    batch, beams, size = tf.unstack(tf.shape(values))
    count = tf.maximum((size + BLOCK - 1) // BLOCK, fewest)
    filler = tf.zeros([batch * beams, count * BLOCK - size])
    blocks = tf.reshape(tf.concat([tf.reshape(values, [-1, size]), filler], 1), [-1, BLOCK])
    return blocks, tf.reshape(tf.range(batch * beams) * count, [batch, beams, 1])


def row_a_beam(values: tf.Tensor, first: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, tf.shape(first) * [1, 1, -1])
