"""Attention that knows where the last token came from. It is ours, not the paper's."""

from typing import Any

from keras import ops

from tfsumm.gsm.copy_decoder import CopyDecoder
from tfsumm.gsm.decoder import Memory, Reading, Source, State, Token, by_beam, recur
from tfsumm.layers.basics import Tensor, dense, serializable

NEAR = 5
"""How many places after the last copied one count as near it."""
CUES = 4
FLOOR = 1e-4
"""Added to the attention, so that a token that was generated still finds its places."""


@serializable
class TrackingDecoder(CopyDecoder):
    """The paper queries attention with s_{i-1}, which has not seen y_{i-1}: it must guess what was
    just written before it can copy what follows. Here y_{i-1} joins the query, and four cues add
    to each place's score, with weights from [s_{i-1}; y_{i-1}]:

    - next: y_{i-1} came from the place before. A place adds a weight of its own, u' h'', so that
      a word once begun is finished;
    - near, and ahead: the last token that the source holds came from a little before, or from
      anywhere before;
    - covered: the place has been written from, or (by half) its token has been written.
    """

    def __init__(self, *sizes: Any, **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.token_query = dense(self, self.embedding_size, self.hidden_size, use_bias=False)
        self.cue_weights = dense(self, self.hidden_size + self.embedding_size, CUES)
        self.binding = dense(self, self.hidden_size, 1, use_bias=False)

    def start(self, source: Source) -> tuple[Memory, State]:
        """The state also holds the last attention, `ahead` and `covered`."""
        memory, state = super().start(source)
        binding = ops.moveaxis(self.binding(source.states), 2, 1)
        nowhere = ops.zeros_like(source.ids, self.compute_dtype)
        return memory._replace(extra=binding), (*state, nowhere, nowhere, nowhere)

    def step(self, token: Token, state: State, memory: Memory) -> tuple[Reading, State]:
        attended, ahead, covered = (ops.stop_gradient(by_beam(part, token)) for part in state[2:])
        held = ops.cast(ops.equal(ops.expand_dims(token.id, 2), memory.ids), self.compute_dtype)
        came_from = held * (attended + FLOOR)
        total = ops.sum(came_from, 2, keepdims=True)
        came_from = came_from / ops.maximum(total, FLOOR)
        following = shifted(came_from, 1)
        ahead = ops.where(total > 0, ops.cumsum(following, 2), ahead)
        covered = ops.maximum(covered, (held + came_from) / 2)
        cues = ops.stack([following, ahead - shifted(ahead, NEAR), ahead, covered], 2)

        previous = by_beam(state[0], token)
        weights = self.cue_weights(ops.concatenate([previous, token.vector], 2))
        bias = ops.sum(ops.expand_dims(weights, 3) * cues, 2) + following * memory.extra
        query = self.attention_query(previous) + self.token_query(token.vector)
        context, attention = self.attend(query, memory, bias + memory.padding)
        output, recurrent = recur(self.cell, [token.vector, context], state[:2])
        tracked = (ops.reshape(part, ops.shape(state[2])) for part in (attention, ahead, covered))
        return Reading(token.vector, output, context, attention), (*recurrent, *tracked)


def shifted(values: Tensor, places: int) -> Tensor:
    """[batch, n, time], moved later by `places`."""
    return ops.pad(values, [[0, 0], [0, 0], [places, 0]])[:, :, :-places]
