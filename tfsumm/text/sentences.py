"""Splits English and Chinese text into sentences.

The text is cut at every place where a sentence could end. Each cut is then judged by patterns over
a short window around it, which gives the look-ahead that RE2 lacks and keeps the work linear.
White space is first reduced to spaces and newlines, so a tab is free to mark the cut.
"""

import tensorflow as tf

from tfsumm.text.abbreviations import ANYWHERE, BEFORE_NAME, BEFORE_NUMBER, STARTERS, UNFINISHED
from tfsumm.text.characters import (
    ANYTHING,
    CHINESE,
    EMOJI,
    INVISIBLE,
    LINE_BREAKS,
    LOWER,
    MODIFIERS,
    OTHER_BLANKS,
    UPPER,
    contains,
    matches,
    replace,
    true_positions,
)

_BYTES_BEFORE, _BYTES_AFTER = 40, 20
# A line may have been wrapped if it is about as wide as the text's widest, in columns.
_NARROWEST_WRAP, _WIDEST_WRAP, _FULL_LINE = 20, 160, 0.75

_CLOSERS = r"”’»)\]}）］」』】》〉〕＂＇"
_OPENERS = r"""["'“‘«(\[]*"""
_CLOSING = f"""[{_CLOSERS}"'{INVISIBLE}]*"""
_EMOJIS = f"(?: ?[{EMOJI}][{MODIFIERS}\u200d]*)*"
_GAP = f"(?:[{INVISIBLE}]*[ \n])"
_STOPS = "[.!?…．]"
_CHINESE_STOPS = "[。！？｡]"
# In tokenized text a closer stands apart. A straight quote is one if it ends the line, or if
# `_mark_loose_quotes` found its partner.
_LOOSE_CLOSERS = f"""(?: [{_CLOSERS}]| ["']\r| ''| [.!?]+)*(?:(?: ["'])+\n)?"""
_ENDING = f"(?:{_STOPS}|{_CHINESE_STOPS})(?:{_CLOSING}| [{_CLOSERS}\"']|\r)*{_EMOJIS}"
_CANDIDATE = "|".join(
    [
        f"{_STOPS}{_CLOSING}{_LOOSE_CLOSERS}{_EMOJIS}{_GAP}+",
        f"""{_STOPS}{_CLOSING}(?: ["'])+\n{_GAP}*""",
        f"(?:{_CHINESE_STOPS}|[{CHINESE}][{_CLOSERS}]?[!?．])"
        f'(?:[。！？!?…{_CLOSERS}]|"\r|["\']\n)*{_EMOJIS}{_GAP}*',
        f"\n{_GAP}*",
    ]
)

_WORD_START = f"[^{UPPER}{LOWER}0-9'’.]"
_WORD_END = f"[^{UPPER}{LOWER}0-9.-]"
_CUT = "[ \n]\t"
_NUMBERING = r"(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})"
_BULLET = (
    rf"(?:[-*+–—>] |#+ |[•◦▪●○■□◆◇▶►★☆·①-⑳]|\(?(?:\d{{1,2}}|[a-z])[.)] |\d{{1,2}}[、．）]"
    rf"|\d{{1,2}}\.[{CHINESE}]|[一二三四五六七八九十]+、|（[\d一二三四五六七八九十]+）)"
)
_ABBREVIATED = rf"{_WORD_START}(?:(?i:{ANYWHERE})\.|(?:[A-Za-z]\.){{2,}}|[{UPPER}a-z]\.)"
_STARTER = f"{_OPENERS}(?:{STARTERS}{_WORD_END}|[AI][ '’])"
_LOWER_WORD = f"[{LOWER}]+(?:[^{UPPER}{LOWER}]|$)"


def _around(*rules: str) -> str:
    return f"{ANYTHING}(?:{'|'.join(rules)}){ANYTHING}"


_PARAGRAPH = _around(f"\n[ {INVISIBLE}]*\n{_GAP}*\t", f"\n\t{_BULLET}")
_UNPUNCTUATED = _around("\n\t")
_PUNCTUATED = _around(f"{_ENDING}{_GAP}*\t")
_NEVER_ENDS = _around(
    rf"{_WORD_START}(?i:{BEFORE_NAME})\.{_CUT}",
    rf"{_WORD_START}(?i:{BEFORE_NUMBER})\.{_CUT}\(?\d",
    rf"(?:\n|[:：;；] ?|{_STOPS} ){_NUMBERING}[.．] ?\t",
    rf"\n\d{{1,2}} \. \t",
    "\t[,;:，；：、]",
    f"{_CHINESE_STOPS}[{_CLOSERS}]+\t(?:的|等|之类|[他她](?:说|问)道?[。，])",
    rf"(?:\.\.|…){_CUT}[{LOWER}]+ ",
    f"(?:[,，、]|[ \n]{UNFINISHED})\n\t",
)
_ENDS_IN_ABBREVIATION = _around(rf"{_ABBREVIATED}\)?{_CUT}")
_BEFORE_STARTER = _around(f"\t{_STARTER}")
# Only where the text has capitals does the lack of one say anything.
_CONTINUES_IN_LOWER_CASE = _around(
    f"[!?…]{_CLOSING}{_CUT}{_LOWER_WORD}",
    rf"""\.[{_CLOSERS}"']+{_CUT}{_LOWER_WORD}""",
    rf"{_WORD_START}[{UPPER}][{LOWER}]{{0,4}}\.{_CUT}{_LOWER_WORD}",
    f"""[^.!?…。！？\n{_CLOSERS}"'\r]{_CLOSING}\n\t{_OPENERS}{_LOWER_WORD}""",
)
_REPORTED = _around(
    f"""[!?] ?["'”’]\r? \t(?:[{LOWER}]+ )?(?:said|says|asked|asks|shouted|cried|replied)"""
)


def split_sentences(texts: tf.Tensor) -> tf.RaggedTensor:
    """string[batch] -> [batch, (sentences)], each as written, with white space collapsed."""
    texts = _normalize_space(tf.convert_to_tensor(texts, tf.string))
    marked = replace(_mark_loose_quotes(texts), _CANDIDATE, "\\0\t")
    places, pieces, _ = tf.raw_ops.StringSplit(input=marked, delimiter="\t")
    rows = places[:, 0]
    count = tf.size(texts, tf.int64)

    # Every text ends in a blank line and no pattern reads across one, so rows stay independent.
    parts = tf.concat([["\n" * _BYTES_BEFORE], pieces], 0)
    joined = tf.raw_ops.ReduceJoin(inputs=parts, reduction_indices=0)
    offsets = tf.cumsum(tf.strings.length(parts))
    cuts = offsets[1:]
    ones = tf.ones_like(cuts)
    before = tf.strings.substr(joined, cuts - _BYTES_BEFORE, ones * _BYTES_BEFORE)
    after = tf.strings.substr(joined, cuts, ones * _BYTES_AFTER)
    windows = tf.strings.join([before, after], "\t")

    ends = true_positions(_ends_sentence(windows, pieces, texts, rows))
    bounds = tf.gather(offsets, tf.pad(ends + 1, [[1, 0]]))
    starts = bounds[:-1]
    sentences = _unwrap(tf.strings.substr(joined, starts, bounds[1:] - starts))
    counts = tf.math.unsorted_segment_sum(tf.ones_like(ends), tf.gather(rows, ends), count)
    splits = tf.pad(tf.cumsum(counts), [[1, 0]])
    return tf.RaggedTensor.from_row_splits(sentences, splits, validate=False)


def _normalize_space(texts: tf.Tensor) -> tf.Tensor:
    """Leaves single spaces and bare newlines, and a blank line at the end unless it is empty."""
    blank = f"[ {OTHER_BLANKS}]"
    rare_breaks = LINE_BREAKS.removeprefix("\n")
    texts = replace(texts, f"{blank}{blank}+|[{OTHER_BLANKS}]", " ")
    texts = replace(texts, f" ?(?:\r\n|[{rare_breaks}]) ?| \n ?|\n ", "\n")
    texts = replace(texts, "[ \n]*$", "\n\n")
    return replace(texts, f"^[ \n{INVISIBLE}]+", "")


def _mark_loose_quotes(texts: tf.Tensor) -> tf.Tensor:
    """Puts a carriage return after a straight quote that closes one opened on the same line."""
    return replace(texts, '"[^"\n]*"', "\\0\r")


def _ends_sentence(
    windows: tf.Tensor, pieces: tf.Tensor, texts: tf.Tensor, rows: tf.Tensor
) -> tf.Tensor:
    """windows, pieces, rows: [pieces]; texts: [batch] -> bool[pieces]."""
    cased = tf.gather(contains(texts, UPPER), rows)
    before_starter = matches(windows, _BEFORE_STARTER)
    ends_line = matches(windows, _UNPUNCTUATED)
    punctuated = matches(windows, _PUNCTUATED)
    full = _fills_line(pieces, ends_line, rows, tf.size(texts))
    wrapped = full & ends_line
    doubtful = tf.where(
        punctuated, matches(windows, _ENDS_IN_ABBREVIATION) & (~ends_line | full), wrapped
    )
    continues = (
        (doubtful & ~before_starter)
        | matches(windows, _NEVER_ENDS)
        | matches(windows, _REPORTED)
        | (cased & matches(windows, _CONTINUES_IN_LOWER_CASE))
    )
    last = tf.not_equal(rows, tf.pad(rows, [[0, 1]], constant_values=-1)[1:])
    return ~continues | matches(windows, _PARAGRAPH) | last


def _fills_line(
    pieces: tf.Tensor, ends_line: tf.Tensor, rows: tf.Tensor, count: tf.Tensor
) -> tf.Tensor:
    """bool[pieces]: whether the piece's line is as wide as a hard-wrapped line would be."""
    # A Chinese character has three bytes and takes two columns.
    sizes = tf.strings.length(pieces) + tf.strings.length(pieces, "UTF8_CHAR")
    lines = tf.cumsum(tf.cast(ends_line, tf.int32), exclusive=True)
    columns = tf.cast(sizes, tf.float32) * 0.5
    widths = tf.gather(tf.math.unsorted_segment_sum(columns, lines, tf.size(lines)), lines)
    widest = tf.gather(tf.math.unsorted_segment_max(widths, rows, count), rows)
    return (widths >= tf.maximum(widest * _FULL_LINE, _NARROWEST_WRAP)) & (widest <= _WIDEST_WRAP)


def _unwrap(sentences: tf.Tensor) -> tf.Tensor:
    """Joins a sentence's lines: Chinese without a space, anything else with one."""
    sentences = tf.strings.strip(replace(sentences, "\r", ""))
    sentences = replace(sentences, f"([{CHINESE}])\n|\n([{CHINESE}])", r"\1\2")
    return replace(sentences, "\n+", " ")
