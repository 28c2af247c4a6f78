"""A model on TF Serving, or on `tfsumm serve`, called through gRPC `Predict`."""

import json
import time
from typing import Any

import grpc

from tfsumm.errors import UserError
from tfsumm.inference.address import Address, parse_address
from tfsumm.inference.backend import Backend, Columns

DEADLINE_SECONDS = 300.0
RESTART_SECONDS = 60.0
RESOLVER = "dns:///"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
RETRY_POLICY = {
    "maxAttempts": 5,  # the most that gRPC allows
    "initialBackoff": "0.15s",
    "backoffMultiplier": 2,
    "maxBackoff": "2s",
    # A server that is stopping cancels the calls that it has received but not begun.
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),  # the default is 4 MiB
    ("grpc.per_rpc_retry_buffer_size", 64 << 20),  # by default, 256 KiB is too much to retry
    # A server that has come back is found at once, not after an earlier failure's back-off.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
)


def connect(address: str, deadline: float = DEADLINE_SECONDS) -> Backend:
    """The model at `address`; nothing is sent yet.

    `deadline` is in seconds, for each request with its retries. One in the address wins.
    """
    parsed = parse_address(address)
    return Client(address, parsed, parsed.deadline or deadline)


def open_channel(address: Address) -> grpc.Channel:
    service_config = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "methodConfig": [
            {
                "name": [{"service": "tensorflow.serving.PredictionService"}],
                "retryPolicy": RETRY_POLICY,
            }
        ],
    }
    options = [
        *CHANNEL_OPTIONS,
        ("grpc.service_config", json.dumps(service_config)),
        ("grpc.enable_http_proxy", int(address.host not in LOOPBACK)),
    ]
    target = RESOLVER + address.target
    if address.secure:
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(target, options)


class Client:
    # Enough to keep a few cores busy while replies travel; the server's own count is not known.
    concurrency = 4

    def __init__(self, name: str, address: Address, deadline: float) -> None:
        # Late, here and below: the stubs import all of TensorFlow, which a typo need not wait for.
        from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub

        self.name, self.address, self.deadline = name, address, deadline
        self.channel = open_channel(address)
        self.stub = PredictionServiceStub(self.channel)
        self.has_answered = False

    def predict(self, signature: str, inputs: Columns) -> Columns:
        from tensorflow_serving.apis.predict_pb2 import PredictRequest

        from tfsumm.inference.tensors import read_columns, write_columns

        request = PredictRequest()
        request.model_spec.name, request.model_spec.signature_name = self.address.model, signature
        if self.address.version is not None:
            request.model_spec.version.value = self.address.version
        if self.address.label is not None:
            request.model_spec.version_label = self.address.label
        write_columns(inputs, request.inputs)
        try:
            return read_columns(self.send(request).outputs)
        except grpc.RpcError as error:
            raise UserError(self.explain(error.code(), error.details() or "", signature)) from error

    def send(self, request: Any) -> Any:
        """gRPC's retries bridge two seconds, so that a wrong address fails soon. A restart takes
        longer, so a server that has answered before is waited for, once."""
        end, had_answered = time.monotonic() + self.deadline, self.has_answered
        try:
            response = self.stub.Predict(request, timeout=self.deadline)
        except grpc.RpcError as error:
            if not had_answered or not is_outage(error.code(), error.details() or ""):
                raise
            if not self.is_back(min(RESTART_SECONDS, end - time.monotonic())):
                self.has_answered = False
                raise
            response = self.stub.Predict(request, timeout=end - time.monotonic())
        self.has_answered = True
        return response

    def is_back(self, seconds: float) -> bool:
        """Any reply will do: TF Serving has no health service unless it is asked to."""
        check = self.channel.unary_unary("/grpc.health.v1.Health/Check")
        try:
            check(b"", timeout=seconds, wait_for_ready=True)
        except grpc.RpcError as error:
            return error.code() != grpc.StatusCode.DEADLINE_EXCEEDED
        return True

    def explain(self, code: grpc.StatusCode, details: str, signature: str) -> str:
        """The cause and the fix, in one line."""
        address, details = self.address, " ".join(details.split())
        server = f"the server at {address.target}"
        match code:
            case _ if is_outage(code, details):
                tls = "with TLS" if address.secure else "without TLS"
                return (
                    f"no server answers at {address.target} {tls}; "
                    "start one with `tfsumm serve FOLDER`, or check the host and that the port "
                    f"is the gRPC one ({details})"
                )
            case grpc.StatusCode.UNAVAILABLE:
                return f"{server} is too busy; try again, or send fewer requests at once"
            case grpc.StatusCode.NOT_FOUND:
                version = "" if address.version is None else f"version {address.version} of the "
                return (
                    f"{server} has no {version}model {address.model}; check the address ({details})"
                )
            case grpc.StatusCode.INVALID_ARGUMENT if address.label and "label" in details:
                return (
                    f"{server} has no label {address.label} for a model {address.model}; "
                    "check both names, or leave the label out"
                )
            case grpc.StatusCode.INVALID_ARGUMENT if "larger than maximum" in details:
                return f"{server} takes too few rows at once; raise its max_batch_size ({details})"
            case grpc.StatusCode.FAILED_PRECONDITION if signature == "describe":
                return f"{self.name} is not a tfsumm model; serve one that `tfsumm train` exported"
            case grpc.StatusCode.UNIMPLEMENTED:
                return f"{server} is not TF Serving or `tfsumm serve`; check the port"
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return (
                    f"{server} gave no answer in {self.deadline:g} s; "
                    "check its load, or allow more with ?deadline=SECONDS"
                )
        return f"{self.name} refused the request with {code.name}: {details}"

    def close(self) -> None:
        self.channel.close()


def is_outage(code: grpc.StatusCode, details: str) -> bool:
    """A full queue is UNAVAILABLE too, but it is a running server's answer."""
    return code == grpc.StatusCode.UNAVAILABLE and "queue" not in details
