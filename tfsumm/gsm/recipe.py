"""What training and export need of GSM."""

import keras
import tensorflow as tf

from tfsumm.gsm.examples import GsmExamples
from tfsumm.gsm.model import GSM
from tfsumm.gsm.signatures import abstractive_signatures
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.recipe import Signatures, Tensors


class GsmRecipe(GsmExamples):
    def model(self, vocabulary_size: int, precision: str) -> GSM:
        shared = {"embedding_size", "hidden_size", "scaled_match", "dropout", "sampling"}
        return GSM(vocabulary_size, dtype=precision, **self.settings.model_dump(include=shared))

    def embedding(self, model: GSM) -> keras.layers.Embedding:
        return model.embedding

    def loss(
        self, model: GSM, batch: Tensors, seed: tf.Tensor | None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The negative log-likelihood of the summary's tokens (eq. 20)."""
        log_probabilities = model(batch, seed=seed, training=seed is not None)
        count = tf.math.count_nonzero(batch["target"], dtype=tf.float32)
        return -tf.reduce_sum(log_probabilities), count

    def signatures(self, model: GSM, vocabulary: Vocabulary) -> Signatures:
        return abstractive_signatures(model, vocabulary, self.settings)


RECIPE = GsmRecipe
