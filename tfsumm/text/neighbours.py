"""Each token's neighbours, in the graph."""

import tensorflow as tf


def before(values: tf.Tensor, first: int | str = False) -> tf.Tensor:
    """Each value's left neighbour along the last axis."""
    padding = [[0, 0]] * (values.shape.rank - 1) + [[1, 0]]
    return tf.pad(values, padding, constant_values=first)[..., :-1]


def after(values: tf.Tensor, last: int | str = False) -> tf.Tensor:
    """Each value's right neighbour along the last axis."""
    padding = [[0, 0]] * (values.shape.rank - 1) + [[0, 1]]
    return tf.pad(values, padding, constant_values=last)[..., 1:]
