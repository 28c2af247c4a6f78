"""GSM's encoder: from embedded tokens to the states that the decoder attends over (eqs. 1-13)."""

from typing import Any

import keras

from tfsumm.gsm.global_gate import GlobalGate
from tfsumm.gsm.self_match import SelfMatch
from tfsumm.layers.basics import Shape, Tensor, serializable
from tfsumm.layers.randomness import dropout
from tfsumm.layers.recurrence import Recurrence


@serializable
class Encoder(keras.layers.Layer):
    """h = BiLSTM(x) (eqs. 1-4), then the self-matcher and the global gate."""

    def __init__(
        self, hidden_size: int, scaled_match: bool = False, dropout: float = 0.0, **options: Any
    ) -> None:
        super().__init__(**options)
        self.hidden_size, self.dropout = hidden_size, dropout
        self.rnn = Recurrence("lstm", hidden_size // 2, dtype=self.dtype_policy)
        self.match = SelfMatch(hidden_size, scaled_match, dtype=self.dtype_policy)
        self.gate = GlobalGate(hidden_size, dtype=self.dtype_policy)

    def build(self, embedded_shape: Shape) -> None:
        self.rnn.build(embedded_shape)

    def call(
        self, embedded: Tensor, present: Tensor, seed: Tensor | None = None, training: bool = False
    ) -> Tensor:
        """embedded x: [batch, time, embedding]; present: [batch, time]
        -> h'' [batch, time, hidden]."""
        encoded = dropout(self.rnn(embedded, present, training=training), self.dropout, seed)
        return self.gate(encoded, self.match(encoded, present, training=training), present)
