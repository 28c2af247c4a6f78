"""The baseline to beat: a text's first sentences."""

from functools import cache
from typing import Any

import tensorflow as tf

from tfsumm import runtime
from tfsumm.inference.rows import is_ok, mark
from tfsumm.inference.served_model import cut_into_requests
from tfsumm.summarizer import MAX_TEXT_BYTES, Status, Summarizer, Summary
from tfsumm.summarunner.selection import select
from tfsumm.text.screening import screen
from tfsumm.text.sentences import split_sentences

DEFAULT_SENTENCES = 3


class Lead(Summarizer):
    """Splits and selects exactly as an extractive model does, with position as the priority."""

    options = ("sentences", "words")

    def __init__(self) -> None:
        runtime.start()
        self._first_sentences = traced()

    def summarize_encoded(self, texts: list[bytes], options: dict[str, int]) -> list[Summary]:
        words = options.get("words", 0)
        sentences = options.get("sentences", 0 if words else DEFAULT_SENTENCES)
        limits = tf.constant(sentences, tf.int32), tf.constant(words, tf.int32)
        texts = [text[: MAX_TEXT_BYTES + 1] for text in texts]
        summaries = {}
        for rows in cut_into_requests(texts, concurrency=1):
            reply = self._first_sentences(tf.constant([texts[row] for row in rows]), *limits)
            for row, text, status in zip(rows, *(part.numpy() for part in reply), strict=True):
                summaries[row] = Summary(text.decode(), Status(status.decode()))
        return [summaries[row] for row in range(len(texts))]


@cache
def traced() -> Any:
    limit = tf.TensorSpec([], tf.int32)
    function = tf.function(first_sentences, autograph=False)
    return function.get_concrete_function(tf.TensorSpec([None], tf.string), limit, limit)


def first_sentences(
    text: tf.Tensor, max_sentences: tf.Tensor, max_words: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """text: [batch]; the limits are scalars, 0 for none -> summary and status, [batch] each."""
    text, status = screen(text)
    status = mark(status, (max_sentences < 0) | (max_words < 0), Status.BAD_OPTION)
    sentences = split_sentences(tf.where(is_ok(status), text, ""))
    shape = tf.maximum(sentences.bounding_shape(out_type=tf.int32), 1)
    priority = tf.broadcast_to(-tf.cast(tf.range(shape[1]), tf.float32), shape)
    limits = (tf.fill(shape[:1], limit) for limit in (max_sentences, max_words))
    selection = select(sentences, priority, *limits)
    return selection.summary, mark(status, selection.truncated, Status.TRUNCATED)
