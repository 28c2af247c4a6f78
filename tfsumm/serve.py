"""`tfsumm serve`: serves SavedModels over TF Serving's gRPC protocol."""

import signal
import threading
from contextlib import ExitStack, suppress
from os import PathLike

from tfsumm import cli
from tfsumm.errors import UserError


def serve(
    folder: str | PathLike[str] | None = None, port: int = 8500, host: str = "127.0.0.1"
) -> None:
    """Serves until SIGTERM or Ctrl-C. `inference.server.Server` does so without blocking."""
    if folder is None:
        raise UserError("no folder given; name a run, a model or a folder of them to serve")

    from tfsumm.inference.server import Server

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        server = stack.enter_context(Server(folder, port, host))
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, previous)
        cli.report(f"serving {' '.join(server.addresses.values())}")
        server.wait()


def main(arguments: list[str]) -> int:
    parser = cli.Parser(
        prog="tfsumm serve",
        description="Serve SavedModels over TF Serving's gRPC protocol, without Docker.",
    )
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FOLDER",
        help="a run, a model, or a folder of runs or of NAME/VERSION models",
    )
    parser.add_argument("--port", type=int, default=8500, help="0: any free one (default: 8500)")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="where to listen; whoever can reach it can call the models (default: 127.0.0.1)",
    )
    serve(**vars(parser.parse_args(arguments)))
    return 0


if __name__ == "__main__":
    cli.run(main)
