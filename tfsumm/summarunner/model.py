"""SummaRuNNer as a Keras model: word ids in, one logit a sentence out."""

from typing import Any

import keras
from keras import ops

from tfsumm.layers.basics import Shape, Tensor, serializable
from tfsumm.layers.recurrence import Cell
from tfsumm.summarunner.classifier import SentenceClassifier, Terms
from tfsumm.summarunner.encoder import DocumentEncoder


@serializable
class SummaRuNNer(keras.Model):
    """`hidden_size` is each direction's width. Id 0 is padding."""

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int = 100,
        hidden_size: int = 200,
        positions: int = 100,
        segments: int = 10,
        cell: Cell = "gru",
        dropout: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        policy = self.dtype_policy
        self.encoder = DocumentEncoder(
            vocabulary_size, embedding_size, hidden_size, cell, dropout, dtype=policy
        )
        self.classifier = SentenceClassifier(hidden_size, positions, segments, dtype=policy)
        self.seed_generator = keras.random.SeedGenerator()

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabulary_size": self.encoder.embed.input_dim,
            "embedding_size": self.encoder.embed.output_dim,
            "hidden_size": self.encoder.word_rnn.units,
            "positions": self.classifier.positions,
            "segments": self.classifier.segments,
            "cell": self.encoder.word_rnn.cell,
            "dropout": self.encoder.dropout,
        }

    def build(self, words_shape: Shape) -> None:
        """The sizes are all given, so the weights already exist."""

    def terms(self, words: Tensor, seed: Tensor | None = None, training: bool = False) -> Terms:
        """words: [batch, sentences, words] -> the six terms of each sentence's logit."""
        present = ops.not_equal(words, 0)
        sentences, document = self.encoder(words, present, seed=seed, training=training)
        return self.classifier(sentences, document, ops.any(present, axis=2))

    def call(self, words: Tensor, seed: Tensor | None = None, training: bool = False) -> Tensor:
        """words: [batch, sentences, words] -> logits [batch, sentences]; padding's mean nothing.

        In training, dropout is drawn from `seed` ([2]), or else from the model's own generator.
        """
        if training and seed is None:
            seed = self.seed_generator.next()
        return ops.cast(sum(self.terms(words, seed, training)), "float32")
