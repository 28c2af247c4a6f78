"""What all commands share: one-line errors, exit codes and output that is safe for a terminal."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from typing import NoReturn

from tfsumm.errors import UserError

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see {self.prog} --help")


def printable(text: str) -> str:
    """`text` with the characters that a terminal would act on written as escapes."""
    return CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def report(message: str) -> None:
    """Progress and problems go to standard error; standard output is for results."""
    print(printable(message), file=sys.stderr, flush=True)


def run(command: Callable[[list[str]], int], arguments: list[str] | None = None) -> NoReturn:
    """Exits with the command's code, or with 2 and one line after a user's mistake."""
    try:
        code = command(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except (UserError, OSError) as error:
        message = str(error)
        if isinstance(error, (FileNotFoundError, NotADirectoryError, IsADirectoryError)):
            message = f"{error.filename}: {str(error.strerror).lower()}; check the path"
        report(f"tfsumm: {' '.join(message.splitlines())}")
        code = 2
    except KeyboardInterrupt:
        code = 130
    sys.exit(code)
