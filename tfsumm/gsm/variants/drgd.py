"""The deep recurrent generative decoder (Li et al. 2017)."""

from typing import Any, NamedTuple

from keras import ops

from tfsumm.gsm.attention_decoder import AttentionDecoder
from tfsumm.gsm.decoder import Memory, Source, State, Token, by_beam, recur
from tfsumm.layers.basics import Tensor, dense, serializable
from tfsumm.layers.randomness import normal
from tfsumm.layers.recurrence import built_cell


class LatentReading(NamedTuple):
    state: Tensor  # the second layer's
    attention: Tensor
    latent: Tensor  # z_t
    mean: Tensor
    log_variance: Tensor


@serializable
class LatentDecoder(AttentionDecoder):
    """s1_t = GRU(y_{t-1}, s1_{t-1}) queries attention; s2_t = GRU([y_{t-1}; c_t], s2_{t-1}).

    From e = sigmoid(W [y_{t-1}; z_{t-1}; s1_{t-1}] + b) come the mean and the log-variance of z_t,
    which is drawn in training and is its mean otherwise. The output reads [z_t; s2_t], and the loss
    adds each step's KL divergence from N(0, I).
    """

    CELL, READING = "gru", LatentReading

    def __init__(self, *sizes: Any, **options: Any) -> None:
        super().__init__(*sizes, **options)
        width = self.hidden_size
        self.lower_cell = built_cell(self, "gru", self.embedding_size, width)
        self.inference = dense(self, self.embedding_size + 2 * width, width, activation="sigmoid")
        self.moments = dense(self, width, 2 * width)

    def first_state(self, source: Source) -> State:
        """s2, s1 and z."""
        first, zeros = super().first_state(source)
        return first, first, zeros

    def step(self, token: Token, state: State, memory: Memory) -> tuple[LatentReading, State]:
        upper, lower, latent = state
        past = [token.vector, by_beam(latent, token), by_beam(lower, token)]
        moments = self.moments(self.inference(ops.concatenate(past, 2)))
        mean, log_variance = moments[:, :, : self.hidden_size], moments[:, :, self.hidden_size :]
        drawn = mean
        if token.seed is not None:
            noise = ops.cast(normal(ops.shape(mean), token.seed), mean.dtype)
            drawn = mean + ops.exp(log_variance / 2) * noise

        query, (lower,) = recur(self.lower_cell, [token.vector], (lower,))
        context, attention = self.attend(self.attention_query(query), memory, memory.padding)
        output, (upper,) = recur(self.cell, [token.vector, context], (upper,))
        reading = LatentReading(output, attention, drawn, mean, log_variance)
        return reading, (upper, lower, ops.reshape(drawn, (-1, self.hidden_size)))

    def feature_size(self) -> int:
        return 2 * self.hidden_size

    def features(self, reading: LatentReading) -> list[Tensor]:
        return [reading.latent, reading.state]

    def penalty(self, reading: LatentReading, first_state: State, present: Tensor) -> Tensor:
        mean, log_variance = (ops.cast(x, "float32") for x in (reading.mean, reading.log_variance))
        divergence = ops.sum(ops.square(mean) + ops.exp(log_variance) - log_variance - 1, 2) / 2
        return ops.sum(ops.where(present, divergence, 0.0), 1)
