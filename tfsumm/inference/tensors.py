"""Columns to and from the tensors of TF Serving's messages."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from tfsumm.inference.backend import Columns

VALUE_FIELDS = {
    tf.string: "string_val",
    tf.float32: "float_val",
    tf.float64: "double_val",
    tf.int32: "int_val",
    tf.int64: "int64_val",
    tf.bool: "bool_val",
}


def write_columns(columns: Columns, tensors: Any) -> None:
    """Fills a message's tensor map. Values go in the typed fields, where TF Serving puts them and
    where clients without TensorFlow look for them."""
    for name, column in columns.items():
        tensor, dtype = tensors[name], tf.as_dtype(column.dtype)
        if dtype not in VALUE_FIELDS:
            tensor.CopyFrom(tf.make_tensor_proto(column))
            continue
        tensor.dtype = dtype.as_datatype_enum
        for size in column.shape:
            tensor.tensor_shape.dim.add(size=size)
        getattr(tensor, VALUE_FIELDS[dtype]).extend(column.ravel().tolist())


def read_columns(tensors: Mapping[str, Any]) -> Columns:
    return {name: tf.make_ndarray(tensor) for name, tensor in tensors.items()}
