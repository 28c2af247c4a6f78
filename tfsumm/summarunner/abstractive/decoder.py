"""The decoder that trains SummaRuNNer abstractively. No signature runs it."""

from typing import Any

import keras
from keras import ops

from tfsumm.layers.basics import Shape, Tensor, dense, serializable, start_at_zipf
from tfsumm.layers.recurrence import Cell, Recurrence


@serializable
class SummaryDecoder(keras.layers.Layer):
    """h_k = GRU(h_{k-1}, [x_k; s]), f_k = tanh(W [h_k; x_k; s] + b), P(w_k) = softmax(W_v f_k + b).

    The final summary s is all that it knows of the document, so the gradient raises the P_j of the
    sentences that help it write the reference.
    """

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int,
        hidden_size: int,
        cell: Cell = "gru",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.rnn = Recurrence(cell, hidden_size, bidirectional=False, dtype=self.dtype_policy)
        self.rnn.build((None, None, embedding_size + hidden_size))
        self.readout = dense(self, embedding_size + 2 * hidden_size, hidden_size, activation="tanh")
        self.vocabulary = dense(self, hidden_size, vocabulary_size)
        start_at_zipf(self.vocabulary)
        # At first s is only noise, which the encoder would learn to mute.
        for kernel in (self.rnn.forwards.cell.kernel, self.readout.kernel):
            kernel.assign(ops.pad(kernel[:-hidden_size], [[0, hidden_size], [0, 0]]))

    def build(self, previous_shape: Shape) -> None:
        """The sizes are all given, so the weights already exist."""

    def call(
        self, previous: Tensor, summary: Tensor, present: Tensor, training: bool = False
    ) -> Tensor:
        """previous x, the word before each one, embedded: [batch, steps, embedding];
        summary s: [batch, hidden] -> logits [batch, steps, vocabulary], in float32."""
        summary = ops.expand_dims(summary, 1) + ops.zeros_like(previous[:, :, :1])
        inputs = ops.concatenate([previous, summary], 2)
        states = self.rnn(inputs, present, training=training)
        features = self.readout(ops.concatenate([states, inputs], 2))
        return ops.cast(self.vocabulary(features), "float32")
