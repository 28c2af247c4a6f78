"""One update and one validation pass, spread over the replicas."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tfsumm.training.cluster import Cluster
from tfsumm.training.optimizer import Optimizer
from tfsumm.training.recipe import Recipe, Tensors
from tfsumm.training.settings import Settings
from tfsumm.training.trained import Weights
from tfsumm.training.weights import name_layers, named_weights


class Outcome(NamedTuple):
    loss: float
    gradient_norm: float
    examples: float
    votes: float  # the sum of what each replica passed as `vote`


class Learner:
    """A model and its optimizer. One replica or many make the same update from the same batch."""

    def __init__(
        self, recipe: Recipe, settings: Settings, vocabulary_size: int, cluster: Cluster
    ) -> None:
        self.recipe, self.settings, self.strategy = recipe, settings, cluster.strategy
        with self.strategy.scope(), seeded(settings.seed):
            self.model = recipe.model(vocabulary_size, settings.precision)
            name_layers(self.model)
            recipe.embedding(self.model).trainable = settings.train_embeddings
            weights = named_weights(self.model)
            trained = {name: weight.value for name, weight in weights.items() if weight.trainable}
            self.optimizer = Optimizer(trained, settings)
        self.weights = {name: weight.value for name, weight in weights.items()}
        self.variables = self.weights | self.optimizer.slots
        self._update = tf.function(self._update_all, autograph=False)
        self._measure = tf.function(self._measure_all, autograph=False)

    def update(self, batches: tf.data.Iterator, step: int, rate: float, vote: float) -> Outcome:
        """Learns from the next batch, unless its gradient is not finite. `step` counts from 1."""
        arguments = (tf.constant(step, tf.int64), tf.constant([rate, vote], tf.float32))
        return Outcome(*self._update(batches, *arguments).numpy().tolist())

    def validation_loss(self, dataset: tf.data.Dataset) -> float:
        measure = self._measure.get_concrete_function(dataset.element_spec)
        with self._averaged():
            total, count = np.array([measure(batch) for batch in dataset], float).sum(0)
        return float(total / count)

    def averaged_weights(self) -> Weights:
        return values_of(self.weights | self.optimizer.averages())

    def start_averaging(self) -> None:
        for name, average in self.optimizer.averages().items():
            average.assign(self.weights[name].numpy())

    def assign(self, values: Weights) -> None:
        for name, value in values.items():
            self.variables[name].assign(value)

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        averages = values_of(self.optimizer.averages())
        own = values_of({name: self.weights[name] for name in averages})
        self.assign(averages)
        try:
            yield
        finally:
            self.assign(own)

    def _update_all(self, batches: tf.data.Iterator, *arguments: tf.Tensor) -> tf.Tensor:
        return self._on_replicas(self._update_replica, next(batches), *arguments)

    def _measure_all(self, batch: Tensors) -> tf.Tensor:
        def measure(batch: Tensors) -> tf.Tensor:
            sums = tf.stack(self._own_loss(batch, None))
            return tf.distribute.get_replica_context().all_reduce("sum", sums)

        return self._on_replicas(measure, batch)

    def _on_replicas(self, function: Any, *arguments: Any) -> tf.Tensor:
        results = self.strategy.run(tf.autograph.experimental.do_not_convert(function), arguments)
        return self.strategy.experimental_local_results(results)[0]

    def _own_loss(self, batch: Tensors, seed: tf.Tensor | None) -> tuple[tf.Tensor, tf.Tensor]:
        """Of this replica's shard: every n-th row, which evens out the work in a sorted batch."""
        replica, size = replica_number(), batch_size(batch)
        # In a short batch, a replica with no row of its own repeats one that counts for nothing.
        rows = tf.range(tf.minimum(replica, size - 1), size, self.strategy.num_replicas_in_sync)
        shard = {name: tf.gather(tensor, rows) for name, tensor in batch.items()}
        total, count = self.recipe.loss(self.model, shard, seed)
        counted = tf.cast(replica < size, tf.float32)
        return total * counted, count * counted

    def _update_replica(self, batch: Tensors, step: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
        rate, vote = tf.unstack(numbers, 2)
        draw = step * self.strategy.num_replicas_in_sync + tf.cast(replica_number(), tf.int64)
        with tf.GradientTape() as tape:
            total, count = self._own_loss(batch, tf.stack([self.settings.seed, draw]))
        # The gradient of the sum, divided afterwards: the global count is not yet known, and the
        # larger values are the loss scale that float16 needs.
        gradients = tape.gradient(total, list(self.optimizer.weights.values()))
        context = tf.distribute.get_replica_context()
        sums, gradients = context.all_reduce("sum", (tf.stack([total, count, vote]), gradients))
        total, count, votes = tf.unstack(sums, 3)
        gradients = [without_repeated_rows(gradient) for gradient in gradients]
        norm = tf.linalg.global_norm(gradients) / count
        scale = tf.minimum(1.0, self.settings.clip_norm / norm) / count

        def apply() -> None:
            self.optimizer.apply([tf.math.scalar_mul(scale, g) for g in gradients], step, rate)

        tf.cond(tf.math.is_finite(norm), apply, lambda: None)
        return tf.stack([total / count, norm, tf.cast(batch_size(batch), tf.float32), votes])


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Keras seeds its initializers from Python's generator, which belongs to the caller."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


def values_of(variables: dict[str, tf.Variable]) -> Weights:
    return {name: np.asarray(variable.numpy()) for name, variable in variables.items()}


def replica_number() -> tf.Tensor:
    return tf.distribute.get_replica_context().replica_id_in_sync_group


def batch_size(batch: Tensors) -> tf.Tensor:
    return tf.shape(next(iter(batch.values())))[0]


def without_repeated_rows(gradient: Any) -> Any:
    """An embedding's gradient lists a row once a use; its norm needs them added up first."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, which = tf.unique(gradient.indices)
    values = tf.math.unsorted_segment_sum(gradient.values, which, tf.size(rows))
    return tf.IndexedSlices(values, rows, gradient.dense_shape)
