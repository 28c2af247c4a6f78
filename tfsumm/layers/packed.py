"""Runs a recurrence on TensorFlow's CPU without any work on padding.

Rows are sorted longest first and their tokens laid out step by step, so step t is a batch of just
the rows that are still going. The input is projected before the loop.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from tfsumm.layers.cells import Steps, Tensors, steps_of


class Packing:
    """Where each real token of a [batch, time] mask stands in the step-by-step layout."""

    def __init__(self, present: tf.Tensor) -> None:
        self.lengths = tf.reduce_sum(tf.cast(present, tf.int32), 1)
        self.batch, self.time = tf.shape(present)[0], tf.shape(present)[1]
        longest_first, order = tf.math.top_k(self.lengths, self.batch)
        # One step even when all is padding: the loop's empty results then still have a shape.
        going = tf.range(tf.maximum(tf.reduce_max(self.lengths), 1))[:, None] < longest_first
        step, rank = tf.unstack(tf.cast(tf.where(going), tf.int32), 2, axis=1)
        self.sizes = tf.reduce_sum(tf.cast(going, tf.int32), 1)  # [steps]
        self.rows = tf.gather(order, rank)  # [tokens]
        # For each direction, each packed token's place in the flattened [batch * time].
        from_end = tf.gather(longest_first, rank) - 1 - step
        self.places = [self.rows * self.time + step, self.rows * self.time + from_end]


def states(
    layers: Sequence[keras.layers.RNN], inputs: tf.Tensor, present: tf.Tensor, training: bool
) -> tf.Tensor:
    """[batch, time, features] -> [batch, time, directions * units]."""
    packing = Packing(present)
    flat = tf.reshape(inputs, [-1, inputs.shape[-1]])
    # Each direction's states go straight to their half of the padded row.
    count, units = len(layers), layers[0].units
    places = packing.places[:count]
    outputs = [
        run(layer, flat, index, packing.sizes, training)
        for layer, index in zip(layers, places, strict=True)
    ]
    targets = tf.concat([index * count + side for side, index in enumerate(places)], 0)
    padded = tf.scatter_nd(
        targets[:, None], tf.concat(outputs, 0), [packing.batch * packing.time * count, units]
    )
    return tf.reshape(padded, [packing.batch, packing.time, count * units])


def mean_states(
    layers: Sequence[keras.layers.RNN],
    ids: tf.Tensor,
    embed: Callable[[tf.Tensor], tf.Tensor],
    present: tf.Tensor,
    training: bool,
) -> tf.Tensor:
    """[batch, time] ids -> [batch, directions * units]."""
    packing = Packing(present)
    distinct, which = tf.unique(tf.reshape(ids, [-1]))
    table = embed(distinct)
    totals = []
    for layer, places in zip(layers, packing.places, strict=False):
        outputs = run(layer, table, tf.gather(which, places), packing.sizes, training)
        totals.append(tf.math.unsorted_segment_sum(outputs, packing.rows, packing.batch))
    return tf.concat(totals, 1) / tf.cast(tf.maximum(packing.lengths, 1), table.dtype)[:, None]


def run(
    layer: keras.layers.RNN, table: tf.Tensor, index: tf.Tensor, sizes: tf.Tensor, training: bool
) -> tf.Tensor:
    """The states, [tokens, units], over the packed inputs `table[index]`."""
    steps = steps_of(layer)
    input_kernels, biases, kernels = steps.weights(layer.cell)
    inputs = [tf.nn.bias_add(table @ k, b) for k, b in zip(input_kernels, biases, strict=True)]
    if not training:
        return forward(steps, inputs, kernels, index, sizes, 0)[0]

    @tf.custom_gradient
    def differentiable(*tensors: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], Tensors]]:
        inputs, kernels = tensors[: len(biases)], tensors[len(biases) :]
        outputs, saved = forward(steps, inputs, kernels, index, sizes, steps.saved_count)

        def gradient(d_outputs: tf.Tensor) -> Tensors:
            parts = backward(steps, tf.convert_to_tensor(d_outputs), saved, kernels, sizes)
            d_inputs = [joined(d, bias.shape[0]) for d, bias in zip(parts, biases, strict=True)]
            return [
                *(tf.math.unsorted_segment_sum(d, index, tf.shape(table)[0]) for d in d_inputs),
                *(
                    tf.matmul(joined(operand, layer.units), d, transpose_a=True)
                    for operand, d in zip(saved[: len(kernels)], d_inputs, strict=False)
                ),
            ]

        return outputs, gradient

    return differentiable(*inputs, *kernels)


def forward(
    steps: Steps, inputs: Tensors, kernels: Tensors, index: tf.Tensor, sizes: tf.Tensor, keep: int
) -> tuple[tf.Tensor, list[tf.TensorArray]]:
    """The loop over time: the packed outputs, and the first `keep` things that each step saves."""
    units, dtype, length = kernels[0].shape[0], kernels[0].dtype, tf.size(sizes)
    indices = store(index.dtype, length).split(index, sizes)
    shapes = tf.stack([sizes, tf.fill([length], units)], 1)

    def body(time: tf.Tensor, state: Tensors, stores: list[Any]) -> tuple[Any, ...]:
        rows, shape = tf.ensure_shape(indices.read(time), [None]), tf.gather(shapes, time)
        state = [tf.ensure_shape(tf.slice(part, [0, 0], shape), [None, units]) for part in state]
        state, saved = steps.forward([tf.gather(part, rows) for part in inputs], state, kernels)
        written = zip(stores, [state[0], *saved], strict=False)
        return time + 1, state, [store.write(time, value) for store, value in written]

    state = [tf.zeros([tf.reduce_sum(sizes[:1]), units], dtype)] * steps.state_count
    outputs, *saved = loop(
        body, length, state, units, [store(dtype, length) for _ in range(1 + keep)]
    )
    return joined(outputs, units), saved


def backward(
    steps: Steps, d_outputs: tf.Tensor, saved: list[Any], kernels: Tensors, sizes: tf.Tensor
) -> list[tf.TensorArray]:
    """The loop back through time: the gradient of each packed, projected input."""
    units, dtype, length = kernels[0].shape[0], kernels[0].dtype, tf.size(sizes)
    transposed = [tf.transpose(kernel) for kernel in kernels]
    starts = tf.cumsum(sizes, exclusive=True)

    def body(done: tf.Tensor, d_state: Tensors, stores: list[Any]) -> tuple[Any, ...]:
        time = length - 1 - done
        size = sizes[time]
        d = [tf.pad(part, [[0, size - tf.shape(part)[0]], [0, 0]]) for part in d_state]
        d[0] += tf.slice(d_outputs, [starts[time], 0], [size, units])
        parts = [tf.ensure_shape(part.read(time), [None, None]) for part in saved]
        d_inputs, d_state = steps.backward(parts, d, transposed)
        d_state = [tf.ensure_shape(part, [None, units]) for part in d_state]
        written = zip(stores, d_inputs, strict=True)
        return done + 1, d_state, [store.write(time, value) for store, value in written]

    d_state = [tf.zeros([0, units], dtype)] * steps.state_count
    stores = [store(dtype, length) for _ in range(steps.input_count)]
    return loop(body, length, d_state, units, stores)


def loop(
    body: Callable[..., Any], length: tf.Tensor, state: Tensors, units: int, stores: list[Any]
) -> list[tf.TensorArray]:
    """Runs `body(step, state, stores)` with a state whose row count changes; returns the stores."""
    shapes = [tf.TensorShape([None, units])] * len(state), [tf.TensorShape(None)] * len(stores)
    return tf.while_loop(
        lambda step, *_: step < length,
        body,
        (0, state, stores),
        (tf.TensorShape(()), *shapes),
        parallel_iterations=1,
    )[2]


def store(dtype: tf.DType, length: tf.Tensor) -> tf.TensorArray:
    return tf.TensorArray(dtype, length, infer_shape=False, clear_after_read=False)


def joined(parts: tf.TensorArray, width: int) -> tf.Tensor:
    return tf.reshape(parts.concat(), [-1, width])
