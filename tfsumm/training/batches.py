"""Length-bucketed batches. Each is a function of the seed and its place, so a run can resume."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from tfsumm.text.special_tokens import GAP
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.corpus import Corpus
from tfsumm.training.recipe import Recipe, Tensors
from tfsumm.training.settings import Settings

POOL_BATCHES = 100
"""How many batches' examples are sorted together: more pads less, and shuffles less."""

Arrays = dict[str, tuple[np.ndarray, np.ndarray]]


class Batches:
    def __init__(
        self, corpus: Corpus, vocabulary: Vocabulary, recipe: Recipe, settings: Settings
    ) -> None:
        self.corpus, self.recipe, self.settings = corpus, recipe, settings
        self.vocabulary_size = len(vocabulary)
        self.ids = corpus.ids(vocabulary)
        self.buckets = recipe.bucket(corpus.lengths)
        self.per_epoch = -(-len(corpus.train) // settings.batch_size)
        # Rare tokens are hidden now and then, or a model would never practise on unknown ones.
        counts = np.bincount(self.ids, corpus.counts, len(vocabulary))[: len(vocabulary)]
        self.hiding = settings.word_dropout / (settings.word_dropout + np.maximum(counts, 1))
        self.hiding[: GAP + 1] = 0

    def training(self, first_step: int) -> tf.data.Dataset:
        """Endless: the batches from `first_step` on, which counts from 0."""

        def generate() -> Iterator[Arrays]:
            epoch, done = divmod(first_step, self.per_epoch)
            while True:
                for number, rows in enumerate(self.plan(epoch)[done:], done):
                    chance = np.random.default_rng([self.settings.seed, epoch, number + 1])
                    yield self._arrays(rows, chance.random(len(self.hiding)) < self.hiding)
                epoch, done = epoch + 1, 0

        return self._dataset(generate)

    def validation(self) -> tf.data.Dataset:
        rows = self.corpus.valid[np.argsort(self.buckets[self.corpus.valid], kind="stable")]
        shown = np.zeros(self.vocabulary_size, bool)
        return self._dataset(lambda: (self._arrays(part, shown) for part in self._cut(rows)))

    def plan(self, epoch: int) -> list[np.ndarray]:
        """An epoch's batches, as example numbers."""
        chance = np.random.default_rng([self.settings.seed, epoch])
        rows = chance.permutation(self.corpus.train)
        pools = np.arange(len(rows)) // (POOL_BATCHES * self.settings.batch_size)
        batches = self._cut(rows[np.lexsort((self.buckets[rows], pools))])
        return [batches[number] for number in chance.permutation(len(batches))]

    def _cut(self, rows: np.ndarray) -> Sequence[np.ndarray]:
        return np.split(rows, range(self.settings.batch_size, len(rows), self.settings.batch_size))

    def _arrays(self, rows: np.ndarray, hidden: np.ndarray) -> Arrays:
        arrays: Arrays = {}
        for name, column in self.corpus.columns.items():
            values, splits = column.take(rows)
            arrays[name] = (
                self.ids[values] if name in self.corpus.token_columns else values,
                splits,
            )
        text, splits = arrays["text"]
        known = (text < self.vocabulary_size) & ~hidden.take(text, mode="clip")
        return arrays | {"known": (known, splits)}

    def _dataset(self, generate: Callable[[], Iterator[Arrays]]) -> tf.data.Dataset:
        def padded(arrays: dict[str, tuple[tf.Tensor, tf.Tensor]]) -> Tensors:
            columns = {
                name: tf.RaggedTensor.from_row_splits(*pair, validate=False)
                for name, pair in arrays.items()
            }
            return self.recipe.batch(columns, self.vocabulary_size)

        dtypes = dict.fromkeys(self.corpus.columns, tf.int32) | {"known": tf.bool}
        signature = {
            name: (tf.TensorSpec([None], dtype), tf.TensorSpec([None], tf.int64))
            for name, dtype in dtypes.items()
        }
        dataset = tf.data.Dataset.from_generator(generate, output_signature=signature)
        return dataset.map(tf.autograph.experimental.do_not_convert(padded)).prefetch(2)
