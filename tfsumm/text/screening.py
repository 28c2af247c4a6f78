"""Refuses, row by row, the texts that no model can summarize."""

import tensorflow as tf

from tfsumm.summarizer import MAX_TEXT_BYTES, Status
from tfsumm.text.characters import contains, matches

# With the surrogates left out RE2 checks every byte strictly; its `.` lets overlong forms through.
_VALID_UTF8 = r"[\x00-\x{D7FF}\x{E000}-\x{10FFFF}]*"


def is_word(keys: tf.Tensor) -> tf.Tensor:
    """string[...] -> bool[...]: whether it has a letter or a digit of any script."""
    return contains(keys, r"\pL\pN")


def screen(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """string[batch] -> the texts, with "" for each refused one, and their statuses."""
    texts = tf.convert_to_tensor(texts, tf.string)
    fits = tf.strings.length(texts) <= MAX_TEXT_BYTES
    texts = tf.where(fits, texts, "")
    valid = matches(texts, _VALID_UTF8)
    worded = is_word(texts)
    status = tf.where(worded, Status.OK.value, Status.EMPTY.value)
    status = tf.where(valid, status, Status.INVALID_UTF8.value)
    return tf.where(valid & worded, texts, ""), tf.where(fits, status, Status.TOO_LONG.value)
