"""`tfsumm NAME ...` runs the same command as `python -m tfsumm.NAME ...`."""

import argparse
from importlib import import_module

from tfsumm import __version__, cli

COMMANDS = {
    "train": "train a model on your own pairs of text and summary",
    "summarize": "summarize a document or a corpus",
    "evaluate": "score models or their predictions with ROUGE",
    "export": "publish a run's best weights as a SavedModel",
    "serve": "serve SavedModels as TF Serving does, over gRPC and REST",
}


def dispatch(arguments: list[str]) -> int:
    parser = cli.Parser(
        prog="tfsumm",
        epilog="\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("--version", action="version", version=f"tfsumm {__version__}")
    command = parser.parse_args(arguments[:1]).command
    return import_module(f"tfsumm.{command}").main(arguments[1:])


def main() -> None:
    cli.run(dispatch)


if __name__ == "__main__":
    main()
