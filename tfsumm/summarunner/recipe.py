"""What training and export need of SummaRuNNer."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tfsumm.corpus.records import Record
from tfsumm.evaluation.oracle import greedy_selection
from tfsumm.summarunner.examples import ExtractorExamples
from tfsumm.summarunner.model import SummaRuNNer
from tfsumm.summarunner.overlap import OVERLAP_SIZE
from tfsumm.summarunner.settings import SummaRuNNerSettings
from tfsumm.summarunner.signatures import extractive_signatures
from tfsumm.summarunner.soft_labels import soft_labels
from tfsumm.text.special_tokens import PAD
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.columns import Column
from tfsumm.training.recipe import Raggeds, Signatures, Tensors

CERTAIN = 10_000
"""A label of 1, in a column of integers."""


class ExtractorRecipe(ExtractorExamples):
    """What does not depend on how it is trained."""

    def model_options(self) -> dict[str, Any]:
        shared = {"embedding_size", "hidden_size", "segments", "cell", "dropout"}
        return self.settings.model_dump(include=shared) | {
            "positions": self.settings.max_sentences,
            "feature_size": OVERLAP_SIZE * self.settings.word_overlap,
        }

    def embedding(self, model: SummaRuNNer) -> keras.layers.Embedding:
        return model.encoder.embed

    def signatures(self, model: SummaRuNNer, vocabulary: Vocabulary) -> Signatures:
        return extractive_signatures(model, vocabulary, self.settings)


class SummaRuNNerRecipe(ExtractorRecipe):
    """Trains on a label for each sentence."""

    settings: SummaRuNNerSettings

    def sentence_columns(self, records: Sequence[Record], sentences: Column) -> dict[str, Any]:
        labels = Column(np.zeros(len(sentences.values)), sentences.splits)
        for number, record in enumerate(records):
            row = labels.row(number)
            texts = [sentence.decode() for sentence in sentences.row(number)]
            if record.labels is not None:
                row[:] = record.labels[: len(row)]
            elif texts and self.settings.labels == "soft":
                row[:] = soft_labels(texts, record.summary, self.settings.summary_sentences)
            elif texts:
                row[greedy_selection(texts, record.summary)] = 1
        return {"labels": np.rint(labels.values * CERTAIN).astype(np.int32)}

    def targets(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        return {"labels": tf.cast(columns["labels"].to_tensor(), tf.float32) / CERTAIN}

    def model(self, vocabulary_size: int, precision: str) -> SummaRuNNer:
        return SummaRuNNer(vocabulary_size, dtype=precision, **self.model_options())

    def loss(
        self, model: SummaRuNNer, batch: Tensors, seed: tf.Tensor | None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Binary cross-entropy on each sentence's label."""
        logits = model(batch, seed=seed, training=seed is not None)
        present = tf.cast(batch["words"][:, :, 0] != PAD, tf.float32)
        losses = tf.nn.sigmoid_cross_entropy_with_logits(batch["labels"], logits)
        return tf.reduce_sum(losses * present), tf.reduce_sum(present)


RECIPE = SummaRuNNerRecipe
