"""A quicker gradient for the matrix products inside a loop's step, on TensorFlow's CPU."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import tensorflow as tf

from tfsumm.layers.recurrence import is_traced_for_export, on_tensorflow_cpu


def few_row_gradients() -> AbstractContextManager[Any]:
    """Applies to the products traced inside it. An export must name no gradient of ours."""
    if tf.executing_eagerly() or is_traced_for_export() or not on_tensorflow_cpu():
        return nullcontext()
    return tf.compat.v1.get_default_graph().gradient_override_map({"MatMul": "FewRowMatMul"})


@tf.RegisterGradient("FewRowMatMul")
def few_row_gradient(product: tf.Operation, upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The stock `upstream @ kernel'` repacks the whole kernel at every step."""
    if product.get_attr("transpose_a") or product.get_attr("transpose_b"):
        raise NotImplementedError("a step's matrix products must be plain: rows @ kernel")
    rows, kernel = product.inputs
    if kernel.shape[1] == 1:
        d_rows = upstream * tf.reshape(kernel, [1, -1])
    else:
        d_rows = tf.transpose(tf.matmul(kernel, upstream, transpose_b=True))
    return d_rows, tf.matmul(rows, upstream, transpose_a=True)
