"""GSM's attention decoder (eqs. 15-18)."""

from typing import Any

from keras import ops

from tfsumm.gsm.decoder import Decoder, Memory, Reading, Source, State, Token, by_beam, recur
from tfsumm.layers.basics import Tensor, dense, masked_mean, padding_bias, serializable
from tfsumm.layers.recurrence import Cell, built_cell


@serializable
class AttentionDecoder(Decoder):
    CELL: Cell = "lstm"
    EXPLAINS: tuple[str, ...] = ("attention",)

    def build_step(self) -> None:
        hidden_size = self.hidden_size
        self.bridge = dense(self, hidden_size, hidden_size, activation="tanh")
        self.attention_key = dense(self, hidden_size, hidden_size)
        self.attention_query = dense(self, hidden_size, hidden_size, use_bias=False)
        self.attention_score = dense(self, hidden_size, 1, use_bias=False)
        self.cell = built_cell(self, self.CELL, self.input_size(), hidden_size)

    def input_size(self) -> int:
        return self.embedding_size + self.hidden_size

    def start(self, source: Source) -> tuple[Memory, State]:
        keys = ops.expand_dims(self.attention_key(source.states), 1)
        padding = padding_bias(source.present, self.compute_dtype)
        memory = Memory(ops.expand_dims(source.ids, 1), source.states, keys, padding)
        return memory, self.first_state(source)

    def first_state(self, source: Source) -> State:
        first = self.bridge(masked_mean(source.states, source.present))
        return first, ops.zeros_like(first)

    def attend(self, query: Tensor, memory: Memory, bias: Tensor) -> tuple[Tensor, Tensor]:
        """c = softmax(v' tanh(W h'' + query) + bias) h'' (eqs. 16-18) -> c and the weights."""
        joint = ops.tanh(memory.keys + ops.expand_dims(query, 2))
        attention = ops.softmax(ops.squeeze(self.attention_score(joint), 3) + bias)
        return ops.matmul(attention, memory.states), attention

    def step(self, token: Token, state: State, memory: Memory) -> tuple[Any, State]:
        """Attends with s_{i-1}, then s_i = LSTM(s_{i-1}, [y_{i-1}; c_i]) (eq. 15)."""
        query = by_beam(self.attention_query(state[0]), token)
        context, attention = self.attend(query, memory, memory.padding)
        output, state = recur(self.cell, [token.vector, context], state)
        return Reading(token.vector, output, context, attention), state
