"""In-graph handling of a request's rows, for every model's signatures."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import tensorflow as tf

from tfsumm.summarizer import Status
from tfsumm.text.special_tokens import UNKNOWN

Parts = TypeVar("Parts")

TEXT, OPTION = tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)


def mark(status: tf.Tensor, condition: tf.Tensor, verdict: Status) -> tf.Tensor:
    """Gives `verdict` to the rows that meet `condition` and are still ok."""
    return tf.where(is_ok(status) & condition, verdict.value, status)


def is_ok(status: tf.Tensor) -> tf.Tensor:
    return tf.equal(status, Status.OK.value)


def told_apart(keys: tf.Tensor, ids: tf.Tensor, vocabulary_size: int) -> tf.Tensor:
    """`ids`, with a number past the vocabulary for each distinct key that it lacks. [tokens]."""
    unknown = tf.where(tf.equal(ids, UNKNOWN))
    numbers = tf.unique(tf.gather_nd(keys, unknown)).idx
    return tf.tensor_scatter_nd_update(ids, unknown, vocabulary_size + numbers)


def pad_rows(
    values: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor, width: tf.Tensor
) -> tf.Tensor:
    """Row i is `values[starts[i]:][:lengths[i]]`, filled to `width` with zeros or ""."""
    columns = tf.range(width)
    places = tf.where(columns < lengths[..., None], starts[..., None] + columns + 1, 0)
    return tf.gather(tf.concat([tf.zeros([1], values.dtype), values], 0), places)


def of_rows(parts: Parts, rows: tf.Tensor) -> Parts:
    """Those rows of every tensor in a nest of tuples, which may hold None."""
    return tf.nest.map_structure(lambda x: x if x is None else tf.gather(x, rows), parts)


def in_groups(
    function: Callable[[tf.Tensor], Sequence[tf.Tensor]],
    lengths: tf.Tensor,
    budget: tf.Tensor | int,
    results: Sequence[tf.Tensor],
) -> list[tf.Tensor]:
    """Fills `results` ([batch, ...] each) with `function(row numbers)`, like lengths together.

    A group is at most half padding and, unless it is one row, at most `budget` long in all. So a
    long text does not slow its neighbours, and memory does not grow with the batch. Rows of length
    zero are left as they are.
    """
    longest_first, order = tf.math.top_k(lengths, tf.size(lengths))
    count = tf.math.count_nonzero(lengths, dtype=tf.int32)

    def body(start: tf.Tensor, results: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
        longest = longest_first[start]
        fitting = longest_first[start : tf.minimum(count, start + tf.maximum(budget // longest, 1))]
        size = tf.math.count_nonzero(tf.cumsum(2 * fitting - longest) >= 0, dtype=tf.int32)
        rows = order[start : start + size]
        return start + size, [
            tf.tensor_scatter_nd_update(result, rows[:, None], part)
            for result, part in zip(results, function(rows), strict=True)
        ]

    return tf.while_loop(
        lambda start, _: start < count, body, (0, list(results)), parallel_iterations=1
    )[1]
