"""The baseline to beat: a text's first sentences."""

import json
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from tfsumm import runtime
from tfsumm.inference.backend import Columns
from tfsumm.inference.rows import OPTION, TEXT, is_ok, mark
from tfsumm.inference.served_model import ServedModel
from tfsumm.inference.versions import EXPORT_FORMAT
from tfsumm.summarizer import Status
from tfsumm.summarunner.selection import select
from tfsumm.text.screening import screen
from tfsumm.text.sentences import split_sentences

DESCRIPTION = {
    "format": EXPORT_FORMAT,
    "signature": "extract",
    "defaults": {"max_sentences": 3, "max_words": 0},
}


class Lead(ServedModel):
    """Splits and selects exactly as an extractive model does, with position as the priority."""

    def __init__(self) -> None:
        runtime.start()
        super().__init__(FirstSentences())


class FirstSentences:
    """A `Backend` with an extractive export's `describe` and `extract`."""

    name, concurrency = "lead", 1

    def predict(self, signature: str, inputs: Columns) -> Columns:
        if signature == "describe":
            return {"description": np.array([json.dumps(DESCRIPTION)], object)}
        outputs = traced()(**{name: tf.constant(column) for name, column in inputs.items()})
        return {name: tensor.numpy() for name, tensor in outputs.items()}

    def close(self) -> None:
        """It holds nothing of its own."""


@cache
def traced() -> Any:
    return tf.function(first_sentences, autograph=False).get_concrete_function(TEXT, OPTION, OPTION)


def first_sentences(
    text: tf.Tensor, max_sentences: tf.Tensor, max_words: tf.Tensor
) -> dict[str, tf.Tensor]:
    """[batch] each; a limit of 0 is none."""
    text, status = screen(text)
    status = mark(status, (max_sentences < 0) | (max_words < 0), Status.BAD_OPTION)
    sentences = split_sentences(tf.where(is_ok(status), text, ""))
    shape = tf.maximum(sentences.bounding_shape(out_type=tf.int32), 1)
    priority = tf.broadcast_to(-tf.cast(tf.range(shape[1]), tf.float32), shape)
    selection = select(sentences, priority, max_sentences, max_words)
    status = mark(status, selection.truncated, Status.TRUNCATED)
    return {"summary": selection.summary, "status": status}
