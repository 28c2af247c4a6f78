"""Reading and adding at given columns of a wide last axis, without a pass over all of it."""

import math

import keras
from keras import ops

from tfsumm.layers.basics import Tensor


def flat_places(shape: tuple[Tensor, ...], columns: Tensor) -> Tensor:
    """Where `columns` [..., n] stand in a flattened tensor of `shape` [..., width]."""
    *leading, width = shape
    starts = ops.arange(math.prod(leading), dtype="int32") * width
    return ops.reshape(starts, (*leading, 1)) + ops.cast(columns, "int32")


def take_at(values: Tensor, columns: Tensor) -> Tensor:
    """values: [..., width]; columns: [..., n] -> [..., n]."""
    return ops.take(ops.reshape(values, (-1,)), flat_places(ops.shape(values), columns), axis=0)


def add_at(values: Tensor, columns: Tensor, amounts: Tensor) -> Tensor:
    """`values` with `amounts` [..., n] added at `columns`; repeated columns add up."""
    # The shape is taken first and once: a later reader of `values` would force a copy of it.
    shape = ops.shape(values)
    flat, amounts = ops.reshape(values, (math.prod(shape),)), ops.reshape(amounts, (-1,))
    places = ops.reshape(flat_places(shape, columns), (-1, 1))
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        flat = tf.tensor_scatter_nd_add(flat, places, amounts)  # in place
    else:
        flat = flat + ops.scatter(places, amounts, ops.shape(flat))
    return ops.reshape(flat, shape)
