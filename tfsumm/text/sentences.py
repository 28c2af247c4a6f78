"""Splits English and Chinese text into sentences.

The text is cut at every place where a sentence could end. Each cut is then judged by patterns over
a short window around it, which gives the look-ahead that RE2 lacks and keeps the work linear.
White space is first reduced to spaces and newlines, so a tab is free to mark the cut and a
carriage return to mark a closing quote.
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
_NARROWEST_WRAP, _WIDEST_WRAP, _RAGGED_EDGE = 20, 160, 6

_CLOSERS = r"”’»)\]}）］」』】》〉〕＂＇"
_OPENERS = r"""["'“‘«(\[]*"""
_CLOSING = f"""[{_CLOSERS}"'\r{INVISIBLE}]*"""
_EMOJIS = f"(?: ?[{EMOJI}][{MODIFIERS}\u200d]*)*"
_GAP = f"(?:[{INVISIBLE}]*[ \n])"
_STOPS = "[.!?…．]"
_CHINESE_STOPS = "[。！？｡]"
# In tokenized text a closer stands apart. A straight quote is one if it ends the line, or if
# `_mark_closing_quotes` found its partner.
_LOOSE_CLOSERS = f"""(?: [{_CLOSERS}]| ["']\r| ''| [!?]+| \\.)*"""
_ENDING = f"(?:{_STOPS}|{_CHINESE_STOPS})(?:{_CLOSING}| [{_CLOSERS}\"'])*{_EMOJIS}"
_CANDIDATE = "|".join(
    [
        f"""{_STOPS}{_CLOSING}(?: [{_CLOSERS}"']\r?)+\n{_GAP}*""",
        f"{_STOPS}{_CLOSING}{_LOOSE_CLOSERS}{_EMOJIS}{_GAP}+",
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


_ALWAYS_ENDS = _around(
    f"\n[ {INVISIBLE}]*\n{_GAP}*\t",
    f"\n\t{_BULLET}",
    rf"\d ?(?:ms|ft)\.{_CUT}[{UPPER}]",  # units, not titles
)
_NEVER_ENDS = _around(
    rf"{_WORD_START}(?i:{BEFORE_NAME})\.{_CUT}",
    rf"{_WORD_START}(?i:{BEFORE_NUMBER})\.{_CUT}\(?\d",
    rf"(?:\n|[：；]|[;.!?] ){_NUMBERING}[.．] ?\t",
    r": 1\. \t",
    r"\n\d{1,2} \. \t",
    rf"(?:\n|{_STOPS} ){_OPENERS} ?(?:\.\.\.|…) \t",
    "《[^》\n]*\t",
    f"""[!?] ?["'”’]\r? \t(?:[{LOWER}]+ )?(?:said|says|asked|asks|shouted|cried|replied)""",
    "\t[,;:，；：、]",
    f"{_CHINESE_STOPS}[{_CLOSERS}]+\t(?:的|等|之类|[他她](?:说|问)道?[。，])",
    rf"(?:\.\.|…|\. \.){_CLOSING}{_LOOSE_CLOSERS} \t{_LOWER_WORD}",
    f"(?:[,，、]|[ \n]{UNFINISHED})\n\t",
)
_ENDS_IN_ABBREVIATION = rf"{ANYTHING}{_ABBREVIATED}[ \n]"
# Only where the text has capitals does the lack of one say anything.
_CONTINUES_IN_LOWER_CASE = _around(
    rf"(?:[!?…]|\.\.){_CLOSING}{_CUT}{_LOWER_WORD}",
    rf"""\.[{_CLOSERS}"'\r]+{_CUT}{_LOWER_WORD}""",
    rf"{_WORD_START}[{UPPER}][{LOWER}]{{0,4}}\.{_CUT}{_LOWER_WORD}",
    f"""[^.!?…。！？\n{_CLOSERS}"'\r]{_CLOSING}\n\t{_OPENERS}{_LOWER_WORD}""",
)


def split_sentences(texts: tf.Tensor) -> tf.RaggedTensor:
    """string[batch] -> [batch, (sentences)], each as written, with white space collapsed."""
    texts = _normalize_space(tf.convert_to_tensor(texts, tf.string))
    marked = replace(_mark_closing_quotes(texts), _CANDIDATE, "\\0\t")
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

    ends = true_positions(_ends_sentence(before, after, pieces, texts, rows))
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


def _mark_closing_quotes(texts: tf.Tensor) -> tf.Tensor:
    """Puts a carriage return after a straight quote that closes one opened on the same line."""
    texts = replace(texts, '"[^"\n]*"', "\\0\r")
    return replace(texts, "(?m:^| )' (?:[^'\n]|'[a-z])*? '\\B", "\\0\r")


def _ends_sentence(
    before: tf.Tensor, after: tf.Tensor, pieces: tf.Tensor, texts: tf.Tensor, rows: tf.Tensor
) -> tf.Tensor:
    """before and after each cut, pieces, rows: [pieces]; texts: [batch] -> bool[pieces]."""
    windows = tf.strings.join([before, after], "\t")
    ends_line = matches(before, f"{ANYTHING}\n")
    punctuated = matches(before, f"{ANYTHING}{_ENDING}{_GAP}*")
    # Neighbouring rows differ, and the last row differs from the padding.
    changes = tf.pad(rows, [[1, 1]], constant_values=-1)
    changes = tf.not_equal(changes[1:], changes[:-1])
    first, last = changes[:-1], changes[1:]

    def in_row(flags: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.math.segment_sum(tf.cast(flags, tf.int32), rows), rows)

    full = _fills_line(pieces, after, ends_line, rows)
    wrapped = full & ends_line & ~punctuated
    # A first line is a headline unless it has a comma or other lines are wrapped too, and lines
    # with no full stop anywhere are a list.
    headline = first & (in_row(wrapped) < 2) & ~contains(pieces, ",，")
    wrapped &= ~headline & (in_row(punctuated) > 0)
    abbreviated = matches(before, _ENDS_IN_ABBREVIATION) & (~ends_line | full)
    cased = tf.gather(contains(texts, UPPER), rows)
    continues = (
        ((wrapped | abbreviated) & ~matches(after, f"{_STARTER}{ANYTHING}"))
        | matches(windows, _NEVER_ENDS)
        | (cased & matches(windows, _CONTINUES_IN_LOWER_CASE))
    )
    return ~continues | matches(windows, _ALWAYS_ENDS) | last


def _fills_line(
    pieces: tf.Tensor, after: tf.Tensor, ends_line: tf.Tensor, rows: tf.Tensor
) -> tf.Tensor:
    """bool[pieces]: whether the piece's line is so wide that the next word did not fit on it."""
    # A Chinese character has three bytes and takes two columns.
    sizes = tf.strings.length(pieces) + tf.strings.length(pieces, unit="UTF8_CHAR")
    lines = tf.cumsum(tf.cast(ends_line, tf.int32), exclusive=True)
    widths = tf.gather(tf.math.segment_sum(sizes, lines), lines) // 2
    widest = tf.gather(tf.math.segment_max(widths, rows), rows)
    next_word = tf.strings.length(replace(after, f"[ \n]{ANYTHING}", ""))
    room = tf.minimum(next_word + _RAGGED_EDGE, widest // 3)
    return (widths >= tf.maximum(widest - room, _NARROWEST_WRAP)) & (widest <= _WIDEST_WRAP)


def _unwrap(sentences: tf.Tensor) -> tf.Tensor:
    """Joins a sentence's lines: Chinese without a space, anything else with one."""
    sentences = tf.strings.strip(replace(sentences, "\r", ""))
    sentences = replace(sentences, f"([{CHINESE}])\n|\n([{CHINESE}])", r"\1\2")
    return replace(sentences, "\n+", " ")
