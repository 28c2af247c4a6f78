"""What training needs of the abstractive form. Its export is SummaRuNNer's."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tfsumm.corpus.records import Record
from tfsumm.summarunner.abstractive.model import AbstractiveSummaRuNNer
from tfsumm.summarunner.abstractive.settings import AbstractiveSettings
from tfsumm.summarunner.recipe import ExtractorRecipe
from tfsumm.text.special_tokens import END, PAD, UNKNOWN
from tfsumm.text.tokens import tokenize
from tfsumm.training.columns import Column
from tfsumm.training.recipe import Raggeds, Tensors, Tokenized


class AbstractiveRecipe(ExtractorRecipe):
    """An example has the summary's tokens in place of labels."""

    settings: AbstractiveSettings

    def example_settings(self) -> dict[str, Any]:
        return super().example_settings() | self.settings.model_dump(include={"max_summary_tokens"})

    def tokenize(
        self, texts: tf.Tensor, summaries: tf.Tensor, labelled: tf.Tensor, by_characters: bool
    ) -> Tokenized:
        found = super().tokenize(texts, summaries, labelled, by_characters)
        whole, most = tokenize(summaries), self.settings.max_summary_tokens
        tokens = found.keys | {"summary": whole[:, :most]}
        return Tokenized(tokens, tokens, found.extras, found.cut | (whole.row_lengths() > most))

    def sentence_columns(self, records: Sequence[Record], sentences: Column) -> dict[str, Any]:
        return {}

    def targets(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        summary = columns["summary"]
        target = tf.concat([summary, tf.fill([summary.nrows(), 1], END)], 1).to_tensor(PAD)
        return {"target": tf.where(target < vocabulary_size, target, UNKNOWN)}

    def model(self, vocabulary_size: int, precision: str) -> AbstractiveSummaRuNNer:
        size, options = self.settings.decoder_vocabulary_size, self.model_options()
        return AbstractiveSummaRuNNer(vocabulary_size, size, dtype=precision, **options)

    def loss(
        self, model: AbstractiveSummaRuNNer, batch: Tensors, seed: tf.Tensor | None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The negative log-likelihood of the reference's words, and the prior's penalty."""
        losses = model.training_losses(batch, batch["target"], seed, seed is not None)
        total = sum(map(tf.reduce_sum, losses))
        return total, tf.math.count_nonzero(batch["target"], dtype=tf.float32)


RECIPE = AbstractiveRecipe
