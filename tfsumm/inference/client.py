"""A model on TF Serving, or on `tfsumm serve`, called through gRPC `Predict` and nothing else."""

import grpc

from tfsumm.errors import UserError
from tfsumm.inference.address import Address, parse_address
from tfsumm.inference.backend import Backend, Columns

DEADLINE_SECONDS = 300.0
LOOPBACK = ("localhost", "127.0.0.1", "::1")
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),  # the default is 4 MiB
    # A server that has come back is found at once, not after an earlier failure's back-off.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_reconnect_backoff_ms", 2000),
)


def connect(address: str, deadline: float = DEADLINE_SECONDS) -> Backend:
    """The model at `address`; nothing is sent yet. `deadline` is in seconds, for each request."""
    return Client(address, parse_address(address), deadline)


class Client:
    # Enough to keep a few cores busy while replies travel; the server's own count is not known.
    concurrency = 4

    def __init__(self, name: str, address: Address, deadline: float) -> None:
        # Late, here and below: the stubs import all of TensorFlow, which a typo need not wait for.
        from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub

        self.name, self.address, self.deadline = name, address, deadline
        options = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(address.host not in LOOPBACK))]
        if address.secure:
            credentials = grpc.ssl_channel_credentials()
            self.channel = grpc.secure_channel(address.target, credentials, options)
        else:
            self.channel = grpc.insecure_channel(address.target, options)
        self.stub = PredictionServiceStub(self.channel)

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
            return read_columns(self.stub.Predict(request, timeout=self.deadline).outputs)
        except grpc.RpcError as error:
            raise UserError(self.explain(error.code(), error.details() or "", signature)) from error

    def explain(self, code: grpc.StatusCode, details: str, signature: str) -> str:
        """The cause and the fix, in one line."""
        address, details = self.address, " ".join(details.split())
        server = f"the server at {address.target}"
        match code:
            case grpc.StatusCode.UNAVAILABLE if "queue" in details:
                return f"{server} is too busy; try again, or send fewer requests at once"
            case grpc.StatusCode.UNAVAILABLE:
                tls = "with TLS" if address.secure else "without TLS"
                return (
                    f"no server answers at {address.target} {tls}; "
                    f"start one with `tfsumm serve FOLDER`, or check the address ({details})"
                )
            case grpc.StatusCode.NOT_FOUND:
                version = "" if address.version is None else f"version {address.version} of the "
                return (
                    f"{server} has no {version}model {address.model}; check the address ({details})"
                )
            case grpc.StatusCode.INVALID_ARGUMENT if address.label and "label" in details:
                return f"{server} has no label {address.label}; use ?version=N, or leave it out"
            case grpc.StatusCode.FAILED_PRECONDITION if signature == "describe":
                return f"{self.name} is not a tfsumm model; serve one that `tfsumm train` exported"
            case grpc.StatusCode.UNIMPLEMENTED:
                return f"{server} is not TF Serving or `tfsumm serve`; check the port"
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return f"{server} gave no answer in {self.deadline:g} s; check its load and retry"
        return f"{self.name} refused the request with {code.name}: {details}"

    def close(self) -> None:
        self.channel.close()
