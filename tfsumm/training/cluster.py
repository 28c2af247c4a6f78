"""Where training runs: the GPUs or cores of this machine, or the workers that TF_CONFIG names."""

import json
import os
import signal
from typing import Any

import numpy as np
import tensorflow as tf

from tfsumm import runtime
from tfsumm.cli import report
from tfsumm.errors import UserError
from tfsumm.training.cache import digest
from tfsumm.training.settings import Settings
from tfsumm.training.signals import signals_handled_by

FEWEST_ROWS = 8
"""Of a batch, for one CPU replica. With fewer, a core spends its time on the update."""


class Cluster:
    def __init__(self, settings: Settings) -> None:
        runtime.keep_freed_memory()
        runtime.start(settings.replicas)
        self.has_workers = bool(os.environ.get("TF_CONFIG"))
        if self.has_workers:
            self.strategy = joined_workers()
        else:
            self.strategy = mirrored_strategy(settings)
        self.replicas: int = self.strategy.num_replicas_in_sync

    def from_chief(self, array: np.ndarray) -> np.ndarray:
        """The chief's array, on every worker. So the workers need no shared disk."""

        def own(context: Any) -> tf.Tensor:
            speaks = context.replica_id_in_sync_group == 0
            return tf.constant(array if speaks else np.zeros_like(array))

        values = self.strategy.experimental_distribute_values_from_function(own)
        return self.strategy.reduce("sum", values, axis=None).numpy()

    def json_from_chief(self, value: Any) -> Any:
        own = np.frombuffer(json.dumps(value).encode(), np.uint8).astype(np.float32)
        size = int(self.from_chief(np.array([len(own)], np.float32))[0])
        return json.loads(self.from_chief(np.resize(own, size)).astype(np.uint8).tobytes())

    def require_agreement(self, *facts: object) -> None:
        """Workers with different data or settings would train on without a sign of it."""
        if self.has_workers and self.json_from_chief(digest(*facts)) != digest(*facts):
            raise UserError("this worker's data or settings are not the chief's; give all the same")


def joined_workers() -> tf.distribute.Strategy:
    report("waiting for the other workers that TF_CONFIG names; Ctrl-C gives up")
    # Python's own handler could not run until they had all come.
    with signals_handled_by(signal.SIG_DFL):
        return tf.distribute.MultiWorkerMirroredStrategy()


def mirrored_strategy(settings: Settings) -> tf.distribute.Strategy:
    gpus = tf.config.list_logical_devices("GPU")
    devices = gpus or tf.config.list_logical_devices("CPU")
    if settings.replicas > len(devices):
        fix = "lower it" if gpus else "lower it, or train in a new Python process"
        raise UserError(
            f"replicas is {settings.replicas}, but TensorFlow has {len(devices)}; {fix}"
        )
    if gpus:
        return tf.distribute.MirroredStrategy(gpus[: settings.replicas or None])
    count = settings.replicas or min(runtime.core_count(), settings.batch_size // FEWEST_ROWS)
    return tf.distribute.MirroredStrategy(
        devices[: count or 1], tf.distribute.ReductionToOneDevice()
    )
