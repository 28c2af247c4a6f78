"""What every headline decoder takes and gives, and the output layer that they share (eq. 14)."""

from typing import Any, NamedTuple

import keras
from keras import ops

from tfsumm.gsm.prediction import Generated, Prediction
from tfsumm.layers.basics import Tensor, dense
from tfsumm.layers.randomness import dropout

State = tuple[Tensor, ...]
"""The output s first, then what else a decoder carries: [batch * beams, width] each."""


class Source(NamedTuple):
    """An encoded text."""

    ids: Tensor  # extended: [batch, time]
    states: Tensor  # h'': [batch, time, hidden]
    present: Tensor  # [batch, time]


class Memory(NamedTuple):
    """The source as a decoder reads it. It is made once, and a row's beams share it."""

    ids: Tensor  # [batch, 1, time]
    states: Tensor  # [batch, time, hidden]
    keys: Tensor  # their part of the attention's sum: [batch, 1, time, hidden]
    padding: Tensor  # [batch, 1, time]
    extra: Tensor = None  # what else a subclass computes once


class Token(NamedTuple):
    """y_{i-1}: what a step is fed."""

    id: Tensor  # extended: [batch, beams]
    vector: Tensor  # [batch, beams, embedding]
    seed: Tensor | None = None  # in training, for a decoder that draws noise


class Reading(NamedTuple):
    """What a token is predicted from. Axis 1 is beams in a search and steps in training."""

    previous: Tensor  # y_{i-1}, embedded: [batch, n, embedding]
    state: Tensor  # s_i: [batch, n, hidden]
    context: Tensor  # c_i: [batch, n, hidden]
    attention: Tensor  # [batch, n, time]


def recur(cell: keras.Layer, inputs: list[Tensor], state: State) -> tuple[Tensor, State]:
    """One step of a cell over `inputs` side by side, [batch, beams, width] each."""
    joined = ops.concatenate(inputs, 2)
    output, next_state = cell(ops.reshape(joined, (-1, cell.kernel.shape[0])), state)
    return ops.reshape(output, (*ops.shape(joined)[:2], cell.units)), tuple(next_state)


def by_beam(part: Tensor, token: Token) -> Tensor:
    """A part of the state, [batch * beams, width] -> [batch, beams, width]."""
    return ops.reshape(part, (*ops.shape(token.id), ops.shape(part)[1]))


class Decoder(keras.layers.Layer):
    """Teacher forcing and beam search both call `start` once, then `step` and `predict`."""

    READING: Any = Reading
    EXPLAINS: tuple[str, ...] = ()

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.embedding_size, self.hidden_size, self.dropout = embedding_size, hidden_size, dropout
        self.build_step()
        self.readout = dense(self, self.feature_size(), embedding_size, activation="tanh")
        self.vocabulary = dense(self, embedding_size, vocabulary_size)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabulary_size": self.vocabulary.units,
            "embedding_size": self.embedding_size,
            "hidden_size": self.hidden_size,
            "dropout": self.dropout,
        }

    def build_step(self) -> None:
        """Makes the layers that `start` and `step` use."""
        raise NotImplementedError

    def start(self, source: Source) -> tuple[Memory, State]:
        raise NotImplementedError

    def step(self, token: Token, state: State, memory: Memory) -> tuple[Any, State]:
        """-> a `READING`, and the next state."""
        raise NotImplementedError

    def feature_size(self) -> int:
        return self.embedding_size + 2 * self.hidden_size

    def features(self, reading: Any) -> list[Tensor]:
        return [reading.previous, reading.state, reading.context]

    def logits(self, reading: Any, seed: Tensor | None) -> Tensor:
        """The output layer (eq. 14): [batch, n, vocabulary], in float32."""
        readout = self.readout(ops.concatenate(self.features(reading), 2))
        return ops.cast(self.vocabulary(dropout(readout, self.dropout, seed)), "float32")

    def predict(self, reading: Any, ids: Tensor, seed: Tensor | None = None) -> Prediction:
        """ids: the source's, [batch, 1, time]."""
        return Generated(ops.softmax(self.logits(reading, seed)), ids)

    def penalty(self, reading: Any, first_state: State, present: Tensor) -> Tensor | None:
        """[batch]: what training adds to each summary's negative log-likelihood, if anything."""
        return None
