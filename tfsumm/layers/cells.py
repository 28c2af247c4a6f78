"""One step of each recurrence and its derivative, for `packed.py`. Equal to Keras's cells.

A cell is a few recurrent products, each added to its own part of the projected input. `forward`
saves each product's left operand first, so that the weight gradients can wait until after the
loop. `backward` is given the kernels transposed: a small product against a transposed operand is
several times slower on a CPU.
"""

from collections.abc import Sequence
from typing import Protocol

import keras
import tensorflow as tf

Tensors = Sequence[tf.Tensor]
sigmoid_gradient, tanh_gradient = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad


class Steps(Protocol):
    input_count: int
    state_count: int
    saved_count: int

    def weights(self, cell: keras.Layer) -> tuple[Tensors, Tensors, Tensors]:
        """Keras's weights as (input kernels, biases), one a part, and the recurrent kernels."""

    def forward(self, inputs: Tensors, state: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        """-> (next state, output first; what `backward` needs)."""

    def backward(self, saved: Tensors, d: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        """d: the next state's gradient -> (the inputs' gradient, the state's gradient)."""


def values(cell: keras.Layer) -> list[tf.Tensor]:
    weights = (cell.kernel, cell.bias, cell.recurrent_kernel)
    return [keras.ops.cast(weight, cell.compute_dtype) for weight in weights]


class GruSteps:
    """z, r = sigmoid(x + h U); c = tanh(x + (r h) U); h = z h + (1 - z) c."""

    input_count, state_count, saved_count = 2, 1, 7

    def weights(self, cell: keras.Layer) -> tuple[Tensors, Tensors, Tensors]:
        kernel, bias, recurrent = (
            tf.split(weight, [2 * cell.units, cell.units], -1) for weight in values(cell)
        )
        return kernel, bias, recurrent

    def forward(self, inputs: Tensors, state: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        (hidden,) = state
        gates = tf.sigmoid(inputs[0] + hidden @ kernels[0])
        update, reset = tf.split(gates, 2, 1)
        kept = reset * hidden
        candidate = tf.tanh(inputs[1] + kept @ kernels[1])
        change = hidden - candidate
        saved = (hidden, kept, gates, update, reset, candidate, change)
        return [candidate + update * change], saved

    def backward(self, saved: Tensors, d: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        hidden, _, gates, update, reset, candidate, change = saved
        carried = d[0] * update
        d_candidate = tanh_gradient(y=candidate, dy=d[0] - carried)
        d_kept = d_candidate @ kernels[1]
        d_gates = sigmoid_gradient(y=gates, dy=tf.concat([d[0] * change, d_kept * hidden], 1))
        return [d_gates, d_candidate], [carried + d_kept * reset + d_gates @ kernels[0]]


class CudnnGruSteps:
    """The same with c = tanh(x + r (h U + b)). That b is an input part of its own."""

    input_count, state_count, saved_count = 3, 1, 8

    def weights(self, cell: keras.Layer) -> tuple[Tensors, Tensors, Tensors]:
        (gates, candidate), bias, recurrent = GruSteps().weights(cell)
        biases = [bias[0][0] + bias[0][1], bias[1][1], bias[1][0]]
        return [gates, tf.zeros_like(candidate), candidate], biases, recurrent

    def forward(self, inputs: Tensors, state: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        (hidden,) = state
        gates = tf.sigmoid(inputs[0] + hidden @ kernels[0])
        update, reset = tf.split(gates, 2, 1)
        recalled = inputs[1] + hidden @ kernels[1]
        candidate = tf.tanh(inputs[2] + reset * recalled)
        change = hidden - candidate
        saved = (hidden, hidden, gates, update, reset, recalled, candidate, change)
        return [candidate + update * change], saved

    def backward(self, saved: Tensors, d: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        _, _, gates, update, reset, recalled, candidate, change = saved
        carried = d[0] * update
        d_candidate = tanh_gradient(y=candidate, dy=d[0] - carried)
        d_recalled = d_candidate * reset
        d_both = tf.concat([d[0] * change, d_candidate * recalled], 1)
        d_gates = sigmoid_gradient(y=gates, dy=d_both)
        d_hidden = carried + d_recalled @ kernels[1] + d_gates @ kernels[0]
        return [d_gates, d_recalled, d_candidate], [d_hidden]


class LstmSteps:
    """i, f, g, o = x + h U; c = sigmoid(f) c + sigmoid(i) tanh(g); h = sigmoid(o) tanh(c)."""

    input_count, state_count, saved_count = 1, 2, 7

    def weights(self, cell: keras.Layer) -> tuple[Tensors, Tensors, Tensors]:
        kernel, bias, recurrent = values(cell)
        return [kernel], [bias], [recurrent]

    def forward(self, inputs: Tensors, state: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        hidden, memory = state
        write, keep, candidate, show = tf.split(inputs[0] + hidden @ kernels[0], 4, 1)
        write, keep, show = tf.sigmoid(write), tf.sigmoid(keep), tf.sigmoid(show)
        candidate = tf.tanh(candidate)
        next_memory = keep * memory + write * candidate
        squashed = tf.tanh(next_memory)
        saved = (hidden, memory, write, keep, candidate, show, squashed)
        return [show * squashed, next_memory], saved

    def backward(self, saved: Tensors, d: Tensors, kernels: Tensors) -> tuple[Tensors, Tensors]:
        _, memory, write, keep, candidate, show, squashed = saved
        d_memory = d[1] + tanh_gradient(y=squashed, dy=d[0] * show)
        parts = [
            sigmoid_gradient(y=write, dy=d_memory * candidate),
            sigmoid_gradient(y=keep, dy=d_memory * memory),
            tanh_gradient(y=candidate, dy=d_memory * write),
            sigmoid_gradient(y=show, dy=d[0] * squashed),
        ]
        d_gates = tf.concat(parts, 1)
        return [d_gates], [d_gates @ kernels[0], d_memory * keep]


def steps_of(layer: keras.layers.RNN) -> Steps:
    if isinstance(layer, keras.layers.LSTM):
        return LstmSteps()
    return CudnnGruSteps() if layer.reset_after else GruSteps()
