"""The semantic relevance based model (Ma et al. 2017)."""

from typing import Any

import keras
from keras import ops

from tfsumm.gsm.attention_decoder import AttentionDecoder
from tfsumm.gsm.decoder import Reading, Source, State
from tfsumm.layers.basics import Shape, Tensor, dense, last_present, serializable
from tfsumm.layers.loops import scan
from tfsumm.layers.randomness import dropout
from tfsumm.layers.recurrence import built_cell


@serializable
class GatedInputEncoder(keras.layers.Layer):
    """h_t = LSTM(h_{t-1}, b_t x_t), where b_t = sigmoid(w' relu(W [x_t; h_{t-1}])) says how much
    the word matters."""

    EXPLAINS = ("gate",)

    def __init__(self, hidden_size: int, dropout: float = 0.0, **options: Any) -> None:
        super().__init__(**options)
        self.hidden_size, self.dropout = hidden_size, dropout

    def build(self, embedded_shape: Shape) -> None:
        width, hidden = embedded_shape[-1] or 0, self.hidden_size
        self.cell = built_cell(self, "lstm", width, hidden)
        self.judge = dense(self, width + hidden, hidden, activation="relu")
        self.gate = dense(self, hidden, 1, activation="sigmoid")

    def call(
        self, embedded: Tensor, present: Tensor, seed: Tensor | None = None, training: bool = False
    ) -> Tensor:
        states = self.read(embedded)[0] * ops.cast(ops.expand_dims(present, 2), self.compute_dtype)
        return dropout(states, self.dropout, seed)

    def explain(self, embedded: Tensor, present: Tensor) -> dict[str, Tensor]:
        return {"gate": ops.squeeze(self.read(embedded)[1], 2)}

    def read(self, embedded: Tensor) -> list[Tensor]:
        """-> h: [batch, time, hidden], and b: [batch, time, 1]."""

        def step(state: State, word: Tensor) -> Any:
            gate = self.gate(self.judge(ops.concatenate([word, state[0]], 1)))
            output, state = self.cell(gate * word, state)
            return tuple(state), [output, gate]

        zeros = ops.zeros((ops.shape(embedded)[0], self.hidden_size), self.compute_dtype)
        return scan(step, (zeros, zeros), [embedded], [self.compute_dtype] * 2)


@serializable
class RelevanceDecoder(AttentionDecoder):
    """The loss also takes off `relevance` x cos(V_t, V_s). The text's vector V_t is the encoder's
    last state as the decoder receives it, s_0; the summary's is what writing added, s_M - s_0."""

    def __init__(self, *sizes: Any, relevance: float = 1e-4, **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.relevance = relevance

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"relevance": self.relevance}

    def first_state(self, source: Source) -> State:
        first = self.bridge(last_present(source.states, source.present))
        return first, ops.zeros_like(first)

    def penalty(self, reading: Reading, first_state: State, present: Tensor) -> Tensor:
        text = ops.cast(first_state[0], "float32")
        summary = ops.cast(last_present(reading.state, present), "float32") - text
        return -self.relevance * ops.sum(ops.normalize(text) * ops.normalize(summary), 1)
