"""The two baselines that came with LCSTS (Hu, Chen and Zhu 2015), and the GRU decoder."""

from typing import NamedTuple

from keras import ops

from tfsumm.gsm.attention_decoder import AttentionDecoder
from tfsumm.gsm.decoder import Decoder, Memory, Source, State, Token, recur
from tfsumm.layers.basics import Tensor, last_present, serializable
from tfsumm.layers.recurrence import built_cell


@serializable
class GruDecoder(AttentionDecoder):
    """RNN-context's: a GRU with attention, started from the encoder's last state."""

    CELL = "gru"

    def first_state(self, source: Source) -> State:
        return (self.bridge(last_present(source.states, source.present)),)


class PlainReading(NamedTuple):
    previous: Tensor
    state: Tensor


@serializable
class PlainDecoder(Decoder):
    """RNN's: s_0 = h_n, s_i = GRU(s_{i-1}, y_{i-1}). It never looks at the text again."""

    READING = PlainReading

    def build_step(self) -> None:
        self.cell = built_cell(self, "gru", self.embedding_size, self.hidden_size)

    def start(self, source: Source) -> tuple[Memory, State]:
        memory = Memory(ops.expand_dims(source.ids, 1), source.states, None, None)
        return memory, (last_present(source.states, source.present),)

    def step(self, token: Token, state: State, memory: Memory) -> tuple[PlainReading, State]:
        output, state = recur(self.cell, [token.vector], state)
        return PlainReading(token.vector, output), state

    def feature_size(self) -> int:
        return self.embedding_size + self.hidden_size

    def features(self, reading: PlainReading) -> list[Tensor]:
        return list(reading)
