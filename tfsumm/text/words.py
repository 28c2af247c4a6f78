"""Words as a length limit counts them: chunks between white space, and each Han character."""

import tensorflow as tf

from tfsumm.text.characters import HAN, SPACE, replace

# Punctuation goes with the Han character beside it, as it goes with an English word.
_TRAILING = r"\p{Pe}\p{Pf}\p{Po}\p{Pd}"
_WORD = rf"[{SPACE}]*(?:\pP*[{HAN}][{_TRAILING}]*|[^{SPACE}{HAN}]+)"
_MARK = b"\xff"  # occurs in no UTF-8


def count_words(sentences: tf.Tensor) -> tf.Tensor:
    """string[n] -> int32[n]."""
    return tf.strings.length(replace(_trim(sentences), _WORD, "w"))


def first_words(sentences: tf.Tensor, limits: tf.Tensor) -> tf.Tensor:
    """string[n], int32[n] -> string[n]: each sentence up to the end of its `limit`th word."""
    marked = replace(_trim(sentences), _WORD, b"\\0" + _MARK)
    places, words, _ = tf.raw_ops.StringSplit(input=marked, delimiter=_MARK)
    rows, columns = tf.unstack(tf.cast(places, tf.int32), num=2, axis=1)
    sizes = tf.where(columns < tf.gather(limits, rows), tf.strings.length(words), 0)
    lengths = tf.math.unsorted_segment_sum(sizes, rows, tf.size(marked))
    return tf.strings.substr(sentences, tf.zeros_like(lengths), lengths)


def _trim(sentences: tf.Tensor) -> tf.Tensor:
    return replace(tf.convert_to_tensor(sentences, tf.string), f"[{SPACE}]+$", "")
