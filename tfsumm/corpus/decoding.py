"""From a path to its lines: standard input, gzip and the text encoding."""

import gzip
import io
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from tfsumm.errors import UserError
from tfsumm.summarizer import MAX_TEXT_BYTES

STANDARD_INPUT = Path("-")
PIECE_LENGTH = 2 * MAX_TEXT_BYTES  # a text that is cut here is still refused as too long


def open_bytes(path: Path) -> AbstractContextManager[Any]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def name_of(path: Path) -> str:
    return "<stdin>" if path == STANDARD_INPUT else str(path)


def read_pieces(stream: Any, name: str, encoding: str) -> Generator[str, None, None]:
    """Lines, ending in "\\n" whatever the file uses. A very long one comes in several pieces."""
    if hasattr(stream, "peek") and stream.peek(2).startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream)
    text = io.TextIOWrapper(stream, encoding)
    line = 1
    try:
        piece = text.readline(PIECE_LENGTH)
        if "\0" in piece[:4]:  # UTF-16 without its mark is valid UTF-8, but garbled
            raise UnicodeError
        while piece:
            # Files that were joined end to end have a byte-order mark at each seam.
            yield piece.removeprefix("\ufeff")
            line += piece[-1] == "\n"
            piece = text.readline(PIECE_LENGTH)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise UserError(
            f"{name}:{line}: this is not {encoding} text; name the file's encoding with "
            "--encoding, such as gb18030 (GBK), utf-16 or cp1252"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(
            f"{name}:{line}: the gzip data is cut off or damaged; download or compress it again"
        ) from None
    finally:
        if not text.closed:
            text.detach()  # the stream is its opener's to close


def whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    parts: list[str] = []
    for piece in pieces:
        parts.append(piece)
        if piece.endswith("\n"):
            yield "".join(parts)
            parts.clear()
    if parts:
        yield "".join(parts)
