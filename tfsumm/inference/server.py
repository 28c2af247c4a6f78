"""A small stand-in for TF Serving, for machines without Docker."""

import errno
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from os import PathLike
from typing import Self

import grpc

from tfsumm import runtime
from tfsumm.errors import UserError
from tfsumm.inference.address import Address
from tfsumm.inference.batching import MAX_REQUESTS, Batcher
from tfsumm.inference.catalog import find_models

GRACE_SECONDS = 10
REFUSING_THREADS = 8  # with the queue full, these are still free to say so


class Server:
    """Serves the models in `folder` from the moment it is made until it is closed.

    Port 0 takes any free port, which is then `.port`.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        port: int = 8500,
        host: str = "127.0.0.1",
        max_requests: int = MAX_REQUESTS,
    ) -> None:
        catalog, host = find_models(folder), host.strip("[]")
        check_free(host, port)

        # Late, so that a wrong folder or port is reported before TensorFlow has loaded.
        from tensorflow_serving.apis import prediction_service_pb2_grpc as stubs

        from tfsumm.inference.predict import MAX_REQUEST_BYTES, PredictionService

        with ExitStack() as stack:
            batcher = Batcher(runtime.core_count(), max_requests)
            service = PredictionService(catalog, batcher)
            stack.callback(service.close)
            stack.callback(batcher.close)
            service.load_highest_versions()
            threads = stack.enter_context(ThreadPoolExecutor(max_requests + REFUSING_THREADS))
            options = [
                ("grpc.so_reuseport", 0),  # or a second server would get half of the requests
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ]
            self._server = grpc.server(threads, options=options)
            stubs.add_PredictionServiceServicer_to_server(service, self._server)
            try:
                self.port: int = self._server.add_insecure_port(Address(host, port).target)
            except RuntimeError:
                raise port_taken(host, port) from None
            self._server.start()
            stack.callback(lambda: self._server.stop(GRACE_SECONDS).wait())
            self._cleanup = stack.pop_all()
        self.addresses = {name: str(Address(host, self.port, name)) for name in catalog}

    def wait(self) -> None:
        self._server.wait_for_termination()

    def close(self) -> None:
        """Takes no more requests, and gives those under way some seconds to finish."""
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_free(host: str, port: int) -> None:
    """gRPC does not say why it cannot listen; a plain socket does."""
    if not 0 <= port < 1 << 16:
        raise UserError(f"there is no port {port}; give --port a number up to 65535")
    try:
        family, *_, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(place, family=family).close()
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise port_taken(host, port) from None
        raise UserError(f"cannot listen on {host}: {error}; check --host and --port") from None


def port_taken(host: str, port: int) -> UserError:
    return UserError(f"port {port} on {host} is taken; stop what is using it, or change --port")
