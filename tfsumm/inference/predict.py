"""TF Serving's gRPC `Predict`, with its status codes. Nothing here logs: requests are user text."""

import math
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc
import numpy as np
import tensorflow as tf
from grpc import StatusCode
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

from tfsumm.errors import UserError
from tfsumm.inference.backend import Columns
from tfsumm.inference.batching import Batcher, QueueFull
from tfsumm.inference.catalog import Catalog
from tfsumm.inference.session import Session
from tfsumm.inference.tensors import read_columns, write_columns

MAX_REQUEST_ROWS = 1024
MAX_REQUEST_BYTES = 32 << 20
WARM_UP_TEXT = "The server is starting. It will be ready soon.\n服务器正在启动。".encode()


class Refusal(Exception):
    def __init__(self, message: str, code: StatusCode = StatusCode.INVALID_ARGUMENT) -> None:
        # gRPC drops a status whose message, which may quote the request, is over a few KiB.
        self.message, self.code = message[:500], code


class PredictionService(prediction_service_pb2_grpc.PredictionServiceServicer):
    """Loads each model's highest version now, and an older one when it is first asked for."""

    def __init__(self, catalog: Catalog, batcher: Batcher) -> None:
        self.catalog, self.batcher = catalog, batcher
        self.sessions: dict[Path, Session] = {}
        self.loading = threading.Lock()

    def load_highest_versions(self) -> None:
        for versions in self.catalog.values():
            self.session(versions[max(versions)])

    def session(self, folder: Path) -> Session:
        if folder not in self.sessions:
            with self.loading:
                if folder not in self.sessions:
                    self.sessions[folder] = warmed(Session(folder))
        return self.sessions[folder]

    def close(self) -> None:
        while self.sessions:
            self.sessions.popitem()[1].close()

    def Predict(self, request: Any, context: grpc.ServicerContext) -> Any:
        try:
            return self.predict(request, context)
        except Refusal as error:
            refusal = error
        except QueueFull:
            refusal = Refusal("The batch scheduling queue is full", StatusCode.UNAVAILABLE)
        except CancelledError:
            refusal = Refusal("The client has gone", StatusCode.CANCELLED)
        except tf.errors.OpError as error:
            code = next(code for code in StatusCode if code.value[0] == error.error_code)
            refusal = Refusal(error.message, code)
        except Exception as error:  # gRPC would log it, with whatever text it quotes
            refusal = Refusal(f"{type(error).__name__}: {error}", StatusCode.INTERNAL)
        return context.abort(refusal.code, refusal.message)

    def predict(self, request: Any, context: grpc.ServicerContext) -> Any:
        version, session = self.find(request.model_spec)
        name = request.model_spec.signature_name or "serving_default"
        if name not in session.signatures:
            message = f'Serving signature key "{name}" not found'
            raise Refusal(message, StatusCode.FAILED_PRECONDITION)
        signature = session.signatures[name]
        wanted = list(request.output_filter or signature.outputs)
        if len(set(wanted) & set(signature.outputs)) < len(wanted):
            raise Refusal(f"output_filter must name each once, from {sorted(signature.outputs)}")
        inputs = checked_inputs(request.inputs, signature.inputs)
        reply = self.batcher.submit(session, name, inputs, request.ByteSize())
        context.add_callback(reply.cancel)
        outputs = reply.result()

        response = predict_pb2.PredictResponse()
        response.model_spec.name, response.model_spec.signature_name = request.model_spec.name, name
        response.model_spec.version.value = version
        write_columns({output: outputs[output] for output in wanted}, response.outputs)
        return response

    def find(self, spec: Any) -> tuple[int, Session]:
        if not spec.name:
            raise Refusal("Missing ModelSpec")
        if spec.name not in self.catalog:
            raise Refusal(f"the models are {', '.join(self.catalog)}", StatusCode.NOT_FOUND)
        if spec.HasField("version_label"):
            raise Refusal(f"Unrecognized servable version label: {spec.version_label}")
        versions = self.catalog[spec.name]
        version = spec.version.value if spec.HasField("version") else max(versions)
        if version not in versions:
            known = ", ".join(map(str, versions))
            raise Refusal(f"the versions are {known}", StatusCode.NOT_FOUND)
        try:
            return version, self.session(versions[version])
        except UserError as error:
            raise Refusal(f"version {version} does not load", StatusCode.NOT_FOUND) from error


def checked_inputs(tensors: Any, expected: Any) -> Columns:
    """A request's tensors as columns that fit the signature and can be merged with others."""
    if set(tensors) != set(expected):
        raise Refusal(f"the inputs must be {sorted(expected)}, not {sorted(tensors)}")
    rows = set()
    for name, tensor in tensors.items():
        dtype, shape = (
            tf.as_dtype(expected[name].dtype),
            tf.TensorShape(expected[name].tensor_shape),
        )
        sizes = [dimension.size for dimension in tensor.tensor_shape.dim]
        if tensor.dtype != expected[name].dtype:
            raise Refusal(f"input {name} must be of type {dtype.name}")
        if min(sizes, default=-1) < 0 or not shape.is_compatible_with(sizes):
            raise Refusal(f"input {name} must have the shape {shape}, a row a text, not {sizes}")
        # A tensor's last value is repeated to fill its shape, so a small message can ask for a lot.
        filling = math.prod(sizes) - len(tensor.string_val)
        if filling * max(map(len, [b".", *tensor.string_val[-1:]])) > MAX_REQUEST_BYTES:
            raise Refusal(f"input {name} is over {MAX_REQUEST_BYTES >> 20} MiB")
        rows.add(sizes[0])
    if len(rows) != 1 or max(rows) > MAX_REQUEST_ROWS:
        raise Refusal(f"the inputs must have the same number of rows, at most {MAX_REQUEST_ROWS}")
    try:
        return read_columns(tensors)
    except (ValueError, TypeError) as error:
        raise Refusal("an input's values do not fit its shape") from error


def warmed(session: Session) -> Session:
    """TensorFlow optimizes a signature at its first call, which takes far longer than the rest."""
    for name, signature in session.signatures.items():
        inputs = {}
        for key, tensor in signature.inputs.items():
            dtype = tf.as_dtype(tensor.dtype)
            shape = [abs(dimension.size) for dimension in tensor.tensor_shape.dim]
            inputs[key] = np.full(
                shape, WARM_UP_TEXT if dtype == tf.string else 1, dtype.as_numpy_dtype
            )
        if inputs:
            with suppress(tf.errors.OpError, UserError):  # a model may refuse made-up inputs
                session.predict(name, inputs)
    return session
