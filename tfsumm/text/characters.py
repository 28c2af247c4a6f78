"""What each character is: classes for regular expressions, and a table by code point."""

import re
import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np
import tensorflow as tf

# Each goes between brackets, and means the same to RE2 and to Python.
LINE_BREAKS = "\n\x0b\x0c\r\x1c-\x1e\x85\u2028\u2029"
OTHER_BLANKS = "\t\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
SPACE = f" {OTHER_BLANKS}{LINE_BREAKS}"
INVISIBLE = (
    r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    "\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"
)
HAN = "々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f"
CHINESE = f"{HAN}{KANA}\u3001-\u303f\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65"
"""Whatever is written without spaces around it, punctuation included."""
EMOJI = "\u2194-\u21aa\u2300-\u23ff\u2600-\u2775\u2794-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
MODIFIERS = "\u20e3\u3099\u309a\ufe00-\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e01ef"
FLAG_HALVES = "\U0001f1e6-\U0001f1ff"
# Latin, Greek and Cyrillic: far quicker to compile than all of Unicode's cased letters.
UPPER = "A-ZÀ-ÖØ-ÞĆČĐİŁŚŞŠŹŻŽΆ-ΫЀ-Я"
LOWER = "a-zß-öø-ÿćčđęěıłńřśşšźżžά-ώа-џ"

ANYTHING = r"\C*"
"""Any bytes, so that a pattern can match a window that was cut inside a character."""

_BLOCK = 128
_KIND_BITS = 4
_CODE_POINTS = 0x110000
_CASED_PLANES_END = 0x20000
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑", "-"),
    **{chr(point + 0xFEE0): chr(point) for point in range(ord("!"), ord("~") + 1)},
    **dict(zip("￠￡￥｡､", "¢£¥。、", strict=True)),
}


class Kind(IntEnum):
    """A character's part in a token. The tokenizer compares these by order."""

    SPACE = 0
    INVISIBLE = 1
    LETTER = 2  # these three form runs
    DIGIT = 3
    FLAG_HALF = 4
    MODIFIER = 5  # belongs to the character before it
    SINGLE = 6
    LINK = 7  # single, unless its neighbours say otherwise


def matches(strings: tf.Tensor, pattern: str) -> tf.Tensor:
    """string[...] -> bool[...]: whether the whole string matches."""
    return tf.raw_ops.StaticRegexFullMatch(input=strings, pattern=pattern)


def contains(strings: tf.Tensor, characters: str) -> tf.Tensor:
    """string[...] -> bool[...]: whether the string has a character of the class."""
    # Negated, the match stops at the first such character.
    return ~matches(strings, f"[^{characters}]*")


def replace(strings: tf.Tensor, pattern: str, rewrite: str | bytes) -> tf.Tensor:
    """Rewrites every match. `\\0` is cheap; a numbered group costs several times as much."""
    return tf.raw_ops.StaticRegexReplace(input=strings, pattern=pattern, rewrite=rewrite)


def true_positions(flags: tf.Tensor) -> tf.Tensor:
    """bool[n] -> int64[true ones]."""
    return tf.reshape(tf.where(flags), [-1])


def classify(points: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Code points int32[n] -> their `Kind`s, and the code points that stand for them in keys."""
    block_shifts, blocks = _table()
    block = tf.bitwise.right_shift(points, _BLOCK.bit_length() - 1)
    entries = tf.gather(blocks, points + tf.gather(block_shifts, block))
    kinds = tf.bitwise.bitwise_and(entries, (1 << _KIND_BITS) - 1)
    return kinds, points + tf.bitwise.right_shift(entries, _KIND_BITS)


@cache
def _table() -> tuple[np.ndarray, np.ndarray]:
    """Each code point's kind and distance to its key. Equal blocks are stored once."""
    entries = np.full(_CODE_POINTS, Kind.SINGLE, np.int32)
    everything = np.arange(_CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    categories = np.array(list(map(unicodedata.category, everything[:_CASED_PLANES_END])))
    entries[np.flatnonzero(np.isin(categories.astype("U1"), ["L", "M"]))] = Kind.LETTER
    entries[np.flatnonzero(categories == "Nd")] = Kind.DIGIT
    for characters, kind in [
        (HAN + KANA, Kind.SINGLE),
        (f".．,'‘’ʼ＇{EMOJI}", Kind.LINK),
        (FLAG_HALVES, Kind.FLAG_HALF),
        (MODIFIERS, Kind.MODIFIER),
        (INVISIBLE, Kind.INVISIBLE),
        (SPACE, Kind.SPACE),
    ]:
        for run in re.finditer(f"[{characters}]+", everything):
            entries[run.start() : run.end()] = kind
    cased = [chr(point) for point in np.flatnonzero(np.isin(categories, ["Lu", "Lt"]))]
    for character in {*cased, *_PLAIN_FORMS}:
        key = _PLAIN_FORMS.get(character, character).lower()[0]
        entries[ord(character)] += (ord(key) - ord(character)) << _KIND_BITS

    stored: dict[bytes, int] = {}
    places = [stored.setdefault(row.tobytes(), len(stored)) for row in entries.reshape(-1, _BLOCK)]
    block_shifts = (np.array(places) - np.arange(len(places))) * _BLOCK
    return block_shifts.astype(np.int32), np.frombuffer(b"".join(stored), np.int32)
