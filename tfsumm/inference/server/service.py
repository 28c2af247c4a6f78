"""TF Serving's calls, from its request messages to its replies, whatever carried them."""

import math
import time
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from grpc import StatusCode
from tensorflow_serving.apis.get_model_metadata_pb2 import GetModelMetadataResponse, SignatureDefMap
from tensorflow_serving.apis.get_model_status_pb2 import GetModelStatusResponse
from tensorflow_serving.apis.predict_pb2 import PredictResponse

from tfsumm.inference.backend import Columns
from tfsumm.inference.server.batching import Batcher
from tfsumm.inference.server.models import Model, Models
from tfsumm.inference.server.refusal import Refusal
from tfsumm.inference.server.version import Version
from tfsumm.inference.session import Session
from tfsumm.inference.tensors import read_columns, write_columns

MAX_REQUEST_ROWS = 1024
MAX_REQUEST_BYTES = 32 << 20
METADATA_FIELD = "signature_def"

OnLeaving = Callable[[Callable[[], object]], object]
"""Takes what to call if the client goes away."""


class Service:
    def __init__(self, models: Models, batcher: Batcher) -> None:
        self.models, self.batcher = models, batcher

    def predict(self, request: Any, on_leaving: OnLeaving) -> Any:
        number, session = self.session(request.model_spec)
        name, signature = signature_of(session, request.model_spec)
        wanted = list(request.output_filter or signature.outputs)
        if len(set(wanted) & set(signature.outputs)) < len(wanted):
            raise Refusal(f"output_filter must name each once, from {sorted(signature.outputs)}")
        inputs = checked_inputs(request.inputs, signature.inputs)
        reply = self.batcher.submit(session, name, inputs, request.ByteSize())
        on_leaving(reply.cancel)
        outputs = reply.result()

        response = PredictResponse()
        response.model_spec.name, response.model_spec.signature_name = request.model_spec.name, name
        response.model_spec.version.value = number
        write_columns({output: outputs[output] for output in wanted}, response.outputs)
        return response

    def metadata(self, request: Any) -> Any:
        if set(request.metadata_field) != {METADATA_FIELD}:
            raise Refusal(f"metadata_field must be {METADATA_FIELD}")
        number, session = self.session(request.model_spec)
        spec = {"name": request.model_spec.name, "version": {"value": number}}
        response = GetModelMetadataResponse(model_spec=spec)
        response.metadata[METADATA_FIELD].Pack(SignatureDefMap(signature_def=session.signatures))
        return response

    def status(self, request: Any) -> Any:
        """Like TF Serving's, it passes over a label and lists every version."""
        spec = request.model_spec
        model = self.model(spec)
        numbers = [spec.version.value] if spec.HasField("version") else sorted(model.versions)[::-1]
        statuses = [status_of(numbered(model, number)) for number in numbers]
        return GetModelStatusResponse(model_version_status=statuses)

    def model(self, spec: Any) -> Model:
        if not spec.name:
            raise Refusal("model_spec must name a model")
        if model := self.models.served.get(spec.name):
            return model
        names = ", ".join(self.models.names())
        raise Refusal(f"no model has that name; this server has: {names}", StatusCode.NOT_FOUND)

    def session(self, spec: Any) -> tuple[int, Session]:
        """The version that a request asks for. An older one is loaded now if it must be."""
        if spec.HasField("version_label"):
            # TF Serving looks for the label first, so its code is this for an unknown model too.
            version = self.models.served.get(spec.name, Model()).labels.get(spec.version_label)
            if not version:
                raise Refusal(f"Unrecognized servable version label: {spec.version_label}")
        else:
            model = self.model(spec)
            version = (
                numbered(model, spec.version.value) if spec.HasField("version") else model.newest
            )
        if version:
            version.last_used = time.monotonic()
            if session := version.load():
                return version.number, session
        raise Refusal("it does not load; the server's log says why", StatusCode.NOT_FOUND)


def numbered(model: Model, number: int) -> Version:
    if number not in model.versions:
        known = ", ".join(map(str, sorted(model.versions)))
        raise Refusal(f"the versions are {known}", StatusCode.NOT_FOUND)
    return model.versions[number]


def status_of(version: Version) -> dict[str, Any]:
    if version.failure:  # which names a path on the server, so it stays in the log
        error = {"error_code": "DATA_LOSS", "error_message": "it does not load"}
        return {"version": version.number, "state": "END", "status": error}
    state = "AVAILABLE" if version.session else "START"
    return {"version": version.number, "state": state, "status": {"error_code": "OK"}}


def signature_of(session: Session, spec: Any) -> tuple[str, Any]:
    name = spec.signature_name or "serving_default"
    if name not in session.signatures:
        message = f"the signatures are {', '.join(sorted(session.signatures))}, not {name}"
        raise Refusal(message, StatusCode.FAILED_PRECONDITION)
    return name, session.signatures[name]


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
