"""Runs a SavedModel in this process as TF Serving does: one C++ session, no Python in the graph."""

import os
import threading
from functools import cache
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401  (TF Serving has its ops too)
from google.protobuf.message import DecodeError

from tfsumm import runtime
from tfsumm.errors import UserError
from tfsumm.inference.backend import Columns

_starting = threading.Lock()


def new_session() -> tf.compat.v1.Session:
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0}, intra_op_parallelism_threads=1)
    return tf.compat.v1.Session(graph=tf.Graph(), config=config)


@cache
def skip_first_notice() -> None:
    """TensorFlow 2.20 logs a notice about MLIR at a process's first run, whatever the log level.
    So that run is an empty one, with standard error shut."""
    with new_session() as session, Path(os.devnull).open("w") as nowhere:
        nothing, kept = tf.no_op(), os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            session.run(nothing)
        finally:
            os.dup2(kept, 2)
            os.close(kept)


class Session:
    """A `Backend` over one version folder. It runs on the CPU, one thread an op."""

    def __init__(self, folder: Path) -> None:
        runtime.start()
        self.name, self.concurrency = str(folder), runtime.core_count()
        with _starting:
            skip_first_notice()
        self._session = new_session()
        try:
            with self._session.graph.as_default():
                meta_graph = tf.compat.v1.saved_model.load(self._session, ["serve"], str(folder))
        except (tf.errors.OpError, DecodeError, OSError, RuntimeError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise UserError(f"cannot load {folder} ({cause}); copy or export it again") from error
        self.signatures = {
            name: signature
            for name, signature in meta_graph.signature_def.items()
            if not name.startswith("__")
        }

    def predict(self, signature: str, inputs: Columns) -> Columns:
        if signature not in self.signatures:
            raise UserError(f"{self.name} has no signature {signature}; is it a tfsumm model?")
        ports = self.signatures[signature]
        return self._session.run(
            {name: port.name for name, port in ports.outputs.items()},
            {port.name: inputs[name] for name, port in ports.inputs.items()},
        )

    def close(self) -> None:
        self._session.close()
