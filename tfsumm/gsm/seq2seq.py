"""An embedding, an encoder and a decoder as one Keras model: GSM, or a system that it rivals."""

from collections.abc import Callable
from typing import Any, Self

import keras
from keras import ops

from tfsumm.gsm.decoder import Decoder, Memory, Source, State, Token
from tfsumm.gsm.prediction import Prediction, log_probability
from tfsumm.layers.basics import Tensor, embedding, serializable
from tfsumm.layers.loops import on_rows, scan
from tfsumm.layers.randomness import dropout, seed_columns, seeds, uniform
from tfsumm.text.special_tokens import PAD, START, UNKNOWN


@serializable
class Seq2Seq(keras.Model):
    """A source and a target in, each target token's log-probability out.

    Ids are extended: `vocabulary_size + t` is the token that the vocabulary lacks and the source
    first holds at place t. `sampling` is how often a training step is fed the model's own last
    token in place of the right one.
    """

    def __init__(
        self, encoder: keras.Layer, decoder: Decoder, sampling: float = 0.0, **options: Any
    ) -> None:
        super().__init__(**options)
        self.vocabulary_size, self.sampling = decoder.vocabulary.units, sampling
        initializer = keras.initializers.RandomNormal(stddev=0.3)
        self.embedding = embedding(
            self, self.vocabulary_size, decoder.embedding_size, embeddings_initializer=initializer
        )
        self.encoder, self.decoder = encoder, decoder
        if not encoder.built:  # as one that has been loaded is
            encoder.build((None, None, decoder.embedding_size))
        self.seed_generator = keras.random.SeedGenerator()

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"sampling": self.sampling} | self.parts_config()

    def parts_config(self) -> dict[str, Any]:
        parts = {"encoder": self.encoder, "decoder": self.decoder}
        return keras.saving.serialize_keras_object(parts)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**keras.saving.deserialize_keras_object(config))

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
        embedded = dropout(self.embedder()(source), self.encoder.dropout, next(draws))
        states = self.encoder(embedded, present, seed=next(draws), training=training)
        return self.decoder.start(Source(source, states, present))

    def call(
        self, inputs: dict[str, Tensor], seed: Tensor | None = None, training: bool = False
    ) -> Tensor:
        """source: [batch, time]; target: [batch, steps], ending in END -> log P(y_i), 0 on padding.

        In training, randomness is drawn from `seed` ([2]), or else from the model's own generator.
        """
        if training and seed is None:
            seed = self.seed_generator.next()
        source, target = ops.cast(inputs["source"], "int32"), ops.cast(inputs["target"], "int32")
        draws = seeds(seed)
        memory, state = self.encode(source, next(draws), training)
        log_probabilities, penalty = self.objective(target, memory, state, next(draws))
        if penalty is not None:
            self.add_loss(ops.mean(penalty))
        return log_probabilities

    def objective(
        self, target: Tensor, memory: Memory, state: State, seed: Tensor | None = None
    ) -> tuple[Tensor, Tensor | None]:
        """What `call` gives, and the decoder's own term of the loss for each row, if it has one."""
        present = ops.not_equal(target, PAD)
        reading, prediction = self.follow(target, memory, state, seed)
        log_probabilities = ops.where(present, log_probability(prediction.of(target)), 0.0)
        return log_probabilities, self.decoder.penalty(reading, state, present)

    def explain(self, source: Tensor, target: Tensor) -> dict[str, Tensor]:
        """The views that the encoder's and the decoder's `EXPLAINS` name."""
        views = self.encoder.explain(self.embedder()(source), ops.not_equal(source, PAD))
        reading, prediction = self.follow(target, *self.encode(source))
        if "attention" in self.decoder.EXPLAINS:
            views["attention"] = reading.attention
        if "copy_probability" in self.decoder.EXPLAINS:
            copied = prediction.by_copying(target)  # type: ignore[union-attr]
            views["copy_probability"] = ops.divide_no_nan(copied, prediction.of(target))
        return views

    def follow(
        self, target: Tensor, memory: Memory, state: State, seed: Tensor | None = None
    ) -> tuple[Any, Prediction]:
        """What the decoder reads and predicts at each step of the target."""
        draws = seeds(seed)
        reading = self._read(target, memory, state, next(draws))
        # Out of the loop, the vocabulary is one product for all the steps.
        return reading, self.decoder.predict(reading, memory.ids, next(draws))

    def _read(self, target: Tensor, memory: Memory, state: State, seed: Tensor | None) -> Any:
        """Steps the decoder along the target, with scheduled sampling when there is a seed."""
        embed, as_reading = self.embedder(), self.decoder.READING

        def own_token(ids: Tensor, *reading: Tensor) -> Tensor:
            best = ops.argmax(self.decoder.predict(as_reading(*reading), ids).of_all(), axis=2)
            return ops.cast(ops.squeeze(best, 1), "int32")

        def step(carried: Any, right: Tensor, own: Tensor = None, draw: Tensor = None) -> Any:
            last = ops.expand_dims(carried[0], 1)
            reading, state = self.decoder.step(Token(last, embed(last), draw), carried[1], memory)
            if own is not None and self.sampling:
                right = on_rows(own, own_token, [memory.ids, *reading], right)
            return (right, state), [ops.squeeze(part, 1) for part in reading]

        inputs = [target]
        if seed is not None:
            own = ops.not_equal(target, PAD) & (uniform(ops.shape(target), seed) < self.sampling)
            inputs += [own, seed_columns(next(seeds(seed)), ops.shape(target)[1])]
        start = (ops.full_like(target[:, 0], START), state)
        dtypes = [self.compute_dtype] * len(as_reading._fields)
        return as_reading(*scan(step, start, inputs, dtypes))
