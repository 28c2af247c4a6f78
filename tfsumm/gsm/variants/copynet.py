"""CopyNet (Gu et al. 2016): one softmax over generating and copying, and the selective read."""

from typing import Any, NamedTuple

from keras import ops

from tfsumm.gsm.decoder import Memory, Source, State, Token, by_beam, recur
from tfsumm.gsm.prediction import Mixed
from tfsumm.gsm.variants.rnn import GruDecoder
from tfsumm.layers.basics import Tensor, dense, serializable
from tfsumm.text.special_tokens import PAD

LOWEST = -3e4


class CopyNetReading(NamedTuple):
    previous: Tensor
    state: Tensor
    context: Tensor
    attention: Tensor
    copy_scores: Tensor  # psi_c: [batch, n, time]


@serializable
class CopyNetDecoder(GruDecoder):
    """psi_c(j) = tanh(h_j W_c) s_t competes with the vocabulary's logits in one softmax.

    The GRU is also fed zeta = sum of rho_j h_j, where rho is the last step's copy probability,
    normalized over the places that hold y_{t-1}; it is zero if there are none.
    """

    READING, EXPLAINS = CopyNetReading, ("attention", "copy_probability")

    def __init__(self, *sizes: Any, **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.copy_key = dense(
            self, self.hidden_size, self.hidden_size, use_bias=False, activation="tanh"
        )

    def input_size(self) -> int:
        return super().input_size() + self.hidden_size

    def start(self, source: Source) -> tuple[Memory, State]:
        """The state also holds the last copy scores."""
        memory, state = super().start(source)
        keys = ops.moveaxis(self.copy_key(source.states), 1, 2)
        return memory._replace(extra=keys), (*state, ops.zeros_like(source.ids, self.compute_dtype))

    def step(self, token: Token, state: State, memory: Memory) -> tuple[CopyNetReading, State]:
        held = ops.equal(ops.expand_dims(token.id, 2), memory.ids) & ops.not_equal(memory.ids, PAD)
        rho = ops.softmax(ops.where(held, by_beam(state[1], token), LOWEST))
        selective = ops.matmul(rho * ops.cast(held, rho.dtype), memory.states)
        query = by_beam(self.attention_query(state[0]), token)
        context, attention = self.attend(query, memory, memory.padding)
        output, recurrent = recur(self.cell, [token.vector, selective, context], state[:1])
        scores = ops.matmul(output, memory.extra) + memory.padding
        reading = CopyNetReading(token.vector, output, context, attention, scores)
        return reading, (*recurrent, ops.reshape(scores, ops.shape(state[1])))

    def predict(self, reading: CopyNetReading, ids: Tensor, seed: Tensor | None = None) -> Mixed:
        scores = [self.logits(reading, seed), ops.cast(reading.copy_scores, "float32")]
        both, size = ops.softmax(ops.concatenate(scores, 2)), self.vocabulary.units
        return Mixed(1.0, both[:, :, :size], both[:, :, size:], ids)
