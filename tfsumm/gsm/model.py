"""GSM as a Keras model: a source and a target in, each target token's log-probability out."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from tfsumm.gsm.copy_decoder import CopyDecoder, Memory, Reading, State
from tfsumm.gsm.encoder import Encoder
from tfsumm.layers.basics import Tensor, embedding, serializable
from tfsumm.layers.loops import on_rows, scan
from tfsumm.layers.randomness import dropout, seeds, uniform
from tfsumm.text.special_tokens import PAD, START, UNKNOWN

SMALLEST_PROBABILITY = 1e-9


def log_probability(probability: Tensor) -> Tensor:
    return ops.log(probability + SMALLEST_PROBABILITY)


@serializable
class GSM(keras.Model):
    """`hidden_size` is the width of h (both directions together) and of the decoder.

    Ids are extended: `vocabulary_size + t` is the token that the vocabulary lacks and the source
    first holds at place t. `sampling` is how often a training step is fed the model's own last
    token in place of the right one.
    """

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int = 512,
        hidden_size: int = 512,
        scaled_match: bool = False,
        dropout: float = 0.0,
        sampling: float = 0.1,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.vocabulary_size, self.dropout, self.sampling = vocabulary_size, dropout, sampling
        policy = self.dtype_policy
        initializer = keras.initializers.RandomNormal(stddev=0.3)
        self.embedding = embedding(
            self, vocabulary_size, embedding_size, embeddings_initializer=initializer
        )
        self.encoder = Encoder(hidden_size, scaled_match, dropout, dtype=policy)
        self.encoder.build((None, None, embedding_size))
        self.decoder = CopyDecoder(
            vocabulary_size, embedding_size, hidden_size, dropout, dtype=policy
        )
        self.seed_generator = keras.random.SeedGenerator()

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabulary_size": self.vocabulary_size,
            "embedding_size": self.embedding.output_dim,
            "hidden_size": self.encoder.hidden_size,
            "scaled_match": self.encoder.match.scaled,
            "dropout": self.dropout,
            "sampling": self.sampling,
        }

    def build(self, inputs_shape: Any) -> None:
        """The sizes are all given, so the weights already exist."""

    def embedder(self) -> Callable[[Tensor], Tensor]:
        """Extended ids -> vectors. The table is read here, before any loop: read inside one, its
        gradient would be a whole table for each step."""
        table = ops.cast(self.embedding.embeddings, self.compute_dtype)
        return lambda ids: ops.take(
            table, ops.where(ids < self.vocabulary_size, ids, UNKNOWN), axis=0
        )

    def encode(
        self, source: Tensor, seed: Tensor | None = None, training: bool = False
    ) -> tuple[Memory, State]:
        """source: [batch, time], padding last -> what the decoder reads, and its first state."""
        draws, present = seeds(seed), ops.not_equal(source, PAD)
        embedded = dropout(self.embedder()(source), self.dropout, next(draws))
        states = self.encoder(embedded, present, seed=next(draws), training=training)
        return self.decoder.start(states, present)

    def call(
        self, inputs: dict[str, Tensor], seed: Tensor | None = None, training: bool = False
    ) -> Tensor:
        """source: [batch, time]; target: [batch, steps], ending in END -> log P(y_i), 0 on padding.

        In training, randomness is drawn from `seed` ([2]), or else from the model's own generator.
        """
        if training and seed is None:
            seed = self.seed_generator.next()
        draws = seeds(seed)
        source, target = ops.cast(inputs["source"], "int32"), ops.cast(inputs["target"], "int32")
        memory, state = self.encode(source, next(draws), training)
        reading = self._read(source, target, memory, state, next(draws))
        # Out of the loop, the vocabulary is one product for all the steps.
        wanted = self.decoder.predict(reading, source, next(draws)).of(target)
        return ops.where(ops.not_equal(target, PAD), log_probability(wanted), 0.0)

    def _read(
        self, source: Tensor, target: Tensor, memory: Memory, state: State, seed: Tensor | None
    ) -> Reading:
        """Steps the decoder along the target, with scheduled sampling when there is a seed."""
        embed = self.embedder()
        samples = seed is not None and self.sampling > 0

        def own_token(source: Tensor, *reading: Tensor) -> Tensor:
            best = ops.argmax(self.decoder.predict(Reading(*reading), source).of_all(), axis=2)
            return ops.cast(ops.squeeze(best, 1), "int32")

        def step(carried: tuple[Tensor, State], right: Tensor, own: Tensor) -> Any:
            token, state = carried
            reading, state = self.decoder.step(embed(ops.expand_dims(token, 1)), state, memory)
            token = on_rows(own, own_token, [source, *reading], right) if samples else right
            return (token, state), [ops.squeeze(part, 1) for part in reading]

        own = ops.not_equal(target, PAD)
        if samples:
            own = own & (uniform(ops.shape(target), seed) < self.sampling)
        start = (ops.full_like(target[:, 0], START), state)
        return Reading(*scan(step, start, [target, own], [self.compute_dtype] * 4))
