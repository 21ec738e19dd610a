"""Decodes the tensors that feedline encoded, and prints what TensorFlow finds in them.

The one argument is a JSON list of [kind, dtype, strings in hex], where the kind is "dense",
"sparse" or "many". Each gives a line with the JSON of a shape, any indices, and values as text.
"""

import json
import sys
from typing import Any

import tensorflow as tf


def text(values: tf.Tensor) -> list[str]:
    values = tf.reshape(values, [-1])
    if values.dtype == tf.string:
        return [value.hex() for value in values.numpy()]
    if values.dtype.is_floating:
        values = tf.cast(values, tf.float64)
    return [json.dumps(value) for value in values.numpy().tolist()]


def decode(kind: str, dtype: tf.DType, strings: list[bytes]) -> list[Any]:
    if kind == "dense":
        dense = tf.io.parse_tensor(strings[0], dtype)
        return [dense.shape.as_list(), text(dense)]
    serialized = tf.reshape(strings, [3] if kind == "sparse" else [-1, 3])
    indices, values, shape = tf.raw_ops.DeserializeSparse(serialized_sparse=serialized, dtype=dtype)
    return [shape.numpy().tolist(), indices.numpy().ravel().tolist(), text(values)]


def main() -> None:
    for kind, dtype, strings in json.loads(sys.argv[1]):
        found = decode(kind, tf.as_dtype(dtype), [bytes.fromhex(string) for string in strings])
        print(json.dumps(found))


if __name__ == "__main__":
    main()
