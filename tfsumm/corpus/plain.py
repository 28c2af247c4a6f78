"""Text without columns: a document, a story, one record a line, two parallel files, LCSTS."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from tfsumm import cli
from tfsumm.corpus.decoding import PIECE_LENGTH
from tfsumm.corpus.records import Row
from tfsumm.errors import UserError

HIGHLIGHT = re.compile(r"^[^\S\n]*@highlight[^\S\n]*$", re.MULTILINE | re.IGNORECASE)
TAGGED_SENTENCE = re.compile(r"<([ts])>(.*?)</\1>")
LOOKS_LIKE_LCSTS = re.compile(r"^\s*<doc id=[^>]*>\s*<(human_label|summary)>", re.MULTILINE)
LCSTS_RECORD = re.compile(
    r"""\s*<doc\ id=["']?(?P<id>[^>"']*)["']?>
    \s*(?:<human_label>\s*(?P<human_label>\d)\s*</human_label>)?
    \s*<summary>(?P<summary>.*?)</summary>
    \s*<short_text>(?P<short_text>.*)</short_text>
    \s*</doc>\s*""",
    re.DOTALL | re.VERBOSE,
)


def document_row(pieces: Iterator[str], name: str) -> Row:
    """A whole file as one text. As in CNN/Daily Mail, what follows @highlight is its summary."""
    parts, length = [], 0
    for piece in pieces:
        parts.append(piece)
        if (length := length + len(piece)) >= PIECE_LENGTH:
            break  # too long for any model already, and the input may have no end
    text, *highlights = HIGHLIGHT.split("".join(parts))
    fields = {"id": name, "text": text}
    if highlights:
        fields["highlights"] = "\n".join(" ".join(one.split()) for one in highlights if one.strip())
    return name, fields


def short_lines(pieces: Iterator[str]) -> Iterator[str]:
    """Lines without their ends. Of a line that is too long for any model, only the start."""
    at_start = True
    for piece in pieces:
        if at_start:
            yield piece.removesuffix("\n")
        at_start = piece.endswith("\n")


def text_rows(pieces: Iterator[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(short_lines(pieces), 1):
        if line.strip():
            yield f"{name}:{number}", {"text": line}


def prediction_rows(pieces: Iterator[str], name: str) -> Iterator[Row]:
    """A blank line is an empty prediction and keeps its place, unless only blanks follow."""
    done = 0
    for number, line in enumerate(short_lines(pieces), 1):
        if line.strip():
            yield from ((f"{name}:{blank}", {"summary": ""}) for blank in range(done + 1, number))
            yield f"{name}:{number}", {"summary": untagged(line)}
            done = number


def parallel_rows(
    texts: Iterator[str], summaries: Iterator[str], name: str, other_name: str
) -> Iterator[Row]:
    pairs = zip_longest(short_lines(texts), short_lines(summaries))
    for number, (text, summary) in enumerate(pairs, 1):
        if not ((text or "").strip() or (summary or "").strip()):
            continue
        if text is None or summary is None:
            longer, shorter = (other_name, name) if text is None else (name, other_name)
            raise UserError(
                f"{longer}:{number}: {shorter} has no line to match this one; "
                "give both files the same number of lines, one for each pair"
            )
        yield f"{name}:{number}", {"text": text, "summary": untagged(summary)}


def untagged(summary: str) -> str:
    """OpenNMT's and See et al.'s files put each sentence of a summary in <t> or <s> tags."""
    if not summary.lstrip().startswith(("<t>", "<s>")):
        return summary
    return "\n".join(
        filter(None, map(str.strip, TAGGED_SENTENCE.sub("\n\\2\n", summary).split("\n")))
    )


def lcsts_rows(pieces: Iterator[str], name: str, min_score: int | None) -> Iterator[Row]:
    """LCSTS only looks like XML: its ids are not quoted and its text is not escaped."""
    left_out = unscored = 0
    for number, block in lcsts_blocks(pieces):
        if not (found := LCSTS_RECORD.fullmatch(block)):
            raise UserError(
                f"{name}:{number}: this <doc> is broken or cut off; it needs a <summary>, "
                "a <short_text> and their closing tags"
            )
        fields = {key: cell.strip() for key, cell in found.groupdict().items() if cell is not None}
        if found["human_label"] is None:
            unscored += 1
        elif min_score and int(found["human_label"]) < min_score:
            left_out += 1
            continue
        yield f"{name}:{number}", fields
    if min_score:
        kept = f"; kept {unscored:,} that have no score" if unscored else ""
        cli.report(f"{name}: left out {left_out:,} pairs that scored under {min_score}{kept}")


def lcsts_blocks(pieces: Iterator[str]) -> Iterator[tuple[int, str]]:
    """The text from each <doc> line to the next, with the number of that line."""
    start = 0
    block: list[str] = []
    for number, line in enumerate(pieces, 1):
        if "<doc id=" in line and line.lstrip().startswith("<doc id="):
            if start:
                yield start, "".join(block)
            start, block = number, []
        block.append(line)
    yield start, "".join(block)
