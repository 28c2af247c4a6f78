"""Reading and adding at given columns of a wide last axis, without a pass over all of it."""

import math

import keras
from keras import ops

from tfsumm.layers.basics import Tensor


def flat_places(values: Tensor, columns: Tensor) -> Tensor:
    """Where `columns` [..., n] of `values` [..., width] stand in the flattened values."""
    *leading, width = ops.shape(values)
    starts = ops.arange(math.prod(leading), dtype="int32") * width
    return ops.reshape(starts, (*leading, 1)) + ops.cast(columns, "int32")


def take_at(values: Tensor, columns: Tensor) -> Tensor:
    """values: [..., width]; columns: [..., n] -> [..., n]."""
    return ops.take(ops.reshape(values, (-1,)), flat_places(values, columns), axis=0)


def add_at(values: Tensor, columns: Tensor, amounts: Tensor) -> Tensor:
    """`values` with `amounts` [..., n] added at `columns`; repeated columns add up."""
    flat, amounts = ops.reshape(values, (-1,)), ops.reshape(amounts, (-1,))
    places = ops.reshape(flat_places(values, columns), (-1, 1))
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        flat = tf.tensor_scatter_nd_add(flat, places, amounts)  # in place
    else:
        flat = flat + ops.scatter(places, amounts, ops.shape(flat))
    return ops.reshape(flat, ops.shape(values))
