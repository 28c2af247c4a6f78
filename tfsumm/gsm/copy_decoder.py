"""GSM's attention decoder with its copy switch (eqs. 14-19)."""

from typing import Any, NamedTuple

import keras
from keras import ops

from tfsumm.layers.basics import Tensor, dense, masked_mean, padding_bias, serializable
from tfsumm.layers.indexing import add_at, take_at
from tfsumm.layers.randomness import dropout

State = tuple[Tensor, Tensor]
"""The LSTM's output s and its cell: [batch * beams, hidden] each."""


class Memory(NamedTuple):
    """The source as the decoder reads it. It is made once, and a row's beams share it."""

    states: Tensor  # h'': [batch, time, hidden]
    keys: Tensor  # their part of the attention's sum: [batch, 1, time, hidden]
    padding: Tensor  # [batch, 1, time]


class Reading(NamedTuple):
    """What a token is predicted from. Axis 1 is beams in a search and steps in training."""

    previous: Tensor  # y_{i-1}, embedded: [batch, n, embedding]
    state: Tensor  # s_i: [batch, n, hidden]
    context: Tensor  # c_i: [batch, n, hidden]
    attention: Tensor  # [batch, n, time]


class Prediction(NamedTuple):
    """P(w) = (1 - p) P_vocabulary(w) + p (attention on the places that hold w), in float32."""

    generate: Tensor  # 1 - p: [batch, n, 1]
    vocabulary: Tensor  # P_vocabulary: [batch, n, vocabulary]
    copied: Tensor  # p attention: [batch, n, time]
    source: Tensor  # extended ids: [batch, 1, time]

    def of_all(self) -> Tensor:
        """[batch, n, vocabulary + time]: P of each extended id."""
        generated = [self.generate * self.vocabulary, ops.zeros_like(self.copied)]
        return add_at(ops.concatenate(generated, 2), self.source, self.copied)

    def of(self, tokens: Tensor) -> Tensor:
        """[batch, n]: P of just these extended ids, which is all that training needs."""
        tokens, last = ops.expand_dims(tokens, 2), self.vocabulary.shape[2] - 1
        generated = self.generate * take_at(self.vocabulary, ops.minimum(tokens, last))
        parts = [
            ops.where(tokens <= last, generated, 0.0),
            ops.where(ops.equal(tokens, self.source), self.copied, 0.0),
        ]
        return ops.sum(ops.concatenate(parts, 2), 2)


@serializable
class CopyDecoder(keras.layers.Layer):
    """Teacher forcing and beam search both call `start` once, then `step` and `predict`."""

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.vocabulary_size, self.hidden_size, self.dropout = vocabulary_size, hidden_size, dropout
        self.bridge = dense(self, hidden_size, hidden_size, activation="tanh")
        self.attention_key = dense(self, hidden_size, hidden_size)
        self.attention_query = dense(self, hidden_size, hidden_size, use_bias=False)
        self.attention_score = dense(self, hidden_size, 1, use_bias=False)
        self.cell = keras.layers.LSTMCell(hidden_size, dtype=self.dtype_policy)
        self.cell.build((None, embedding_size + hidden_size))
        features = embedding_size + 2 * hidden_size
        self.readout = dense(self, features, embedding_size, activation="tanh")
        self.vocabulary = dense(self, embedding_size, vocabulary_size)
        self.switch = dense(self, 2 * hidden_size, 1)
        self.built = True

    def start(self, states: Tensor, present: Tensor) -> tuple[Memory, State]:
        """states h'': [batch, time, hidden]; present: [batch, time]."""
        keys = ops.expand_dims(self.attention_key(states), 1)
        first = self.bridge(masked_mean(states, present))
        memory = Memory(states, keys, padding_bias(present, self.compute_dtype))
        return memory, (first, ops.zeros_like(first))

    def step(self, previous: Tensor, state: State, memory: Memory) -> tuple[Reading, State]:
        """Attends with s_{i-1} (eqs. 16-18), then s_i = LSTM(s_{i-1}, [y_{i-1}; c_i]) (eq. 15).

        previous y_{i-1}, embedded: [batch, beams, embedding].
        """
        batch, beams, width = ops.shape(previous)
        query = ops.reshape(self.attention_query(state[0]), (batch, beams, 1, self.hidden_size))
        scores = ops.squeeze(self.attention_score(ops.tanh(memory.keys + query)), 3)
        attention = ops.softmax(scores + memory.padding)
        context = ops.matmul(attention, memory.states)
        inputs = ops.reshape(
            ops.concatenate([previous, context], 2), (-1, width + self.hidden_size)
        )
        output, next_state = self.cell(inputs, state)
        output = ops.reshape(output, (batch, beams, self.hidden_size))
        return Reading(previous, output, context, attention), tuple(next_state)

    def predict(self, reading: Reading, source: Tensor, seed: Tensor | None = None) -> Prediction:
        """The output layer (eq. 14) and the copy switch (eq. 19). source: [batch, time]."""
        recurrent = ops.concatenate([reading.state, reading.context], 2)
        readout = self.readout(ops.concatenate([reading.previous, recurrent], 2))
        logits = ops.cast(self.vocabulary(dropout(readout, self.dropout, seed)), "float32")
        copy = ops.sigmoid(ops.cast(self.switch(recurrent), "float32"))
        copied = copy * ops.cast(reading.attention, "float32")
        return Prediction(1 - copy, ops.softmax(logits), copied, ops.expand_dims(source, 1))
