"""Control flow that `keras.ops` lacks, or that TensorFlow can do with less work."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from tfsumm.layers.basics import Tensor


def scan(
    step: Callable[..., tuple[Any, Sequence[Tensor]]],
    state: Any,
    inputs: Sequence[Tensor],
    dtypes: Sequence[str],
) -> list[Tensor]:
    """Runs `step(state, *inputs at t) -> (state, outputs at t)` along axis 1; stacks the outputs.

    `keras.ops.scan` on TensorFlow takes only outputs that have the state's own shape.
    """
    by_time = [ops.moveaxis(tensor, 1, 0) for tensor in inputs]
    if keras.backend.backend() != "tensorflow":
        outputs = ops.scan(lambda state, now: step(state, *now), state, by_time)[1]
        return [ops.moveaxis(tensor, 0, 1) for tensor in outputs]
    import tensorflow as tf

    from tfsumm.layers.gradients import few_row_gradients

    length = tf.shape(by_time[0])[0]
    feeds = [tf.TensorArray(x.dtype, length, element_shape=x.shape[1:]).unstack(x) for x in by_time]
    shapes: list[tf.TensorShape] = []

    def body(time: Tensor, state: Any, stores: list[Any]) -> tuple[Tensor, Any, list[Any]]:
        with few_row_gradients():
            state, outputs = step(state, *(feed.read(time) for feed in feeds))
        shapes[:] = [output.shape for output in outputs]
        return time + 1, state, [s.write(time, x) for s, x in zip(stores, outputs, strict=True)]

    start = (0, state, [tf.TensorArray(dtype, length) for dtype in dtypes])
    stores = tf.while_loop(lambda time, *_: time < length, body, start, parallel_iterations=1)[2]
    return [
        ops.moveaxis(tf.ensure_shape(store.stack(), [by_time[0].shape[0], *shape]), 0, 1)
        for store, shape in zip(stores, shapes, strict=True)
    ]


def on_rows(
    chosen: Tensor, function: Callable[..., Tensor], inputs: Sequence[Tensor], otherwise: Tensor
) -> Tensor:
    """`where(chosen, function(*inputs), otherwise)` for [batch] ids, skipping the other rows."""
    inputs = [ops.stop_gradient(tensor) for tensor in inputs]
    if keras.backend.backend() != "tensorflow":
        return ops.where(chosen, function(*inputs), otherwise)
    import tensorflow as tf

    rows = tf.where(chosen)
    results = function(*(tf.gather_nd(tensor, rows) for tensor in inputs))
    return tf.tensor_scatter_nd_update(otherwise, rows, results)
