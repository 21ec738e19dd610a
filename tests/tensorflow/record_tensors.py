"""Prints TensorFlow's answers to seeded tensor cases, one JSON line each.

    target/tools/venv/bin/python tests/tensorflow/record_tensors.py > tests/recorded/tensors.jsonl

A line is [operation, arguments, answer], and the answer is null if TensorFlow refuses.

    dense    [shape, values]
    sparse   [shape, indices back to back, values]
    ragged   [partitions, dense]; a partition is its splits, or {"rows": n, "len": m}
             As an answer it is [nested lists, ragged rank], or the lists alone.
"""

import json
import math
import random
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.ops.ragged import ragged_string_ops
from tensorflow.python.ops.ragged.row_partition import RowPartition

Json = Any
Case = tuple[list[Json], Callable[[], Json]]
REFUSALS = (tf.errors.InvalidArgumentError, ValueError)
CASES_PER_OPERATION = 20
OPERATIONS: list[Callable[[], Case]] = []
rng = random.Random(3)


def operation(make_case: Callable[[], Case]) -> Callable[[], Case]:
    """Registers a function that gives random arguments, and a way to ask for their answer."""
    OPERATIONS.append(make_case)
    return make_case


def numbers(count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def rarely() -> bool:
    return rng.random() < 0.12


def some_shape(min_rank: int = 1) -> list[int]:
    return [
        0 if rng.random() < 0.05 else rng.randint(1, 4) for _ in range(rng.randint(min_rank, 3))
    ]


def some_dense(shape: list[int], high: int = 9) -> Json:
    return [shape, numbers(math.prod(shape), 0, high)]


def some_sparse(shape: list[int], ordered: bool = True) -> Json:
    places = math.prod(shape)
    picked = rng.sample(range(places), rng.randint(0, min(places, 6)))
    picked = sorted(picked) if ordered else picked
    indices = [int(at) for place in picked for at in np.unravel_index(place, shape)]
    return [shape, indices, numbers(len(picked), 1, 9)]


def some_ragged(ragged_rank: int | None = None, inner: list[int] | None = None) -> Json:
    rows, partitions = rng.randint(0 if rarely() else 1, 4), []
    for _ in range(ragged_rank or rng.randint(1, 3)):
        if rng.random() < 0.2:
            partitions.append({"rows": rows, "len": rng.randint(1, 2)})
            rows *= partitions[-1]["len"]
        else:
            partitions.append([0, *np.cumsum(numbers(rows, 0, 3), dtype=int).tolist()])
            rows = partitions[-1][-1]
    inner = rng.choice([[], [], [2]]) if inner is None else inner
    return [partitions, some_dense([rows, *inner])]


def dense(given: Json) -> tf.Tensor:
    return tf.constant(given[1], tf.int32, given[0])


def sparse(given: Json) -> tf.SparseTensor:
    shape, indices, values = given
    indices = tf.constant(indices, tf.int64, [len(values), len(shape)])
    return tf.SparseTensor(indices, tf.constant(values, tf.int32), shape)


def ragged(given: Json) -> tf.RaggedTensor:
    tensor = dense(given[1])
    for partition in reversed(given[0]):
        if isinstance(partition, dict):
            size, rows = partition["len"], partition["rows"]
            tensor = tf.RaggedTensor.from_uniform_row_length(tensor, size, rows)
        else:
            tensor = tf.RaggedTensor.from_row_splits(tensor, partition)
    return tensor


def flat(tensor: tf.Tensor) -> list[Json]:
    return tensor.numpy().ravel().tolist()


def lists(tensor: tf.Tensor | tf.RaggedTensor) -> Json:
    return tensor.to_list() if isinstance(tensor, tf.RaggedTensor) else tensor.numpy().tolist()


def answer(result: Json) -> Json:
    if isinstance(result, tf.SparseTensor):
        return [flat(result.dense_shape), flat(result.indices), flat(result.values)]
    if isinstance(result, tf.RaggedTensor):
        return [lists(result), result.ragged_rank]
    if isinstance(result, tf.Tensor):
        return [result.shape.as_list(), flat(result)]
    return [answer(piece) for piece in result] if isinstance(result, list) else result


def with_ragged_rank(tensor: tf.Tensor | tf.RaggedTensor) -> Json:
    return [lists(tensor), getattr(tensor, "ragged_rank", 0)]


def in_hex(strings: tf.Tensor) -> list[str]:
    return [string.hex() for string in flat(tf.reshape(strings, [-1]))]


@operation
def dense_slice() -> Case:
    x = some_dense(some_shape())
    start = [rng.randint(0, dim // 2) for dim in x[0]]
    size = [
        rng.randint(min(dim, 1), dim - at + rarely()) for dim, at in zip(x[0], start, strict=True)
    ]
    return [x, start, size], lambda: tf.slice(dense(x), start, size)


@operation
def dense_gather() -> Case:
    x = some_dense(numbers(rng.randint(1, 3), 1, 3))
    rows = numbers(rng.randint(0, 4), 0, x[0][0] - 1 + rarely())
    return [x, rows], lambda: tf.gather(dense(x), tf.constant(rows, tf.int32))


@operation
def dense_stack() -> Case:
    shape = some_shape(0)[:2]
    xs = [some_dense(some_shape() if rarely() else shape) for _ in range(rng.randint(1, 3))]
    return [xs], lambda: tf.stack([dense(x) for x in xs])


@operation
def dense_tile() -> Case:
    x = some_dense(numbers(rng.randint(1, 3), 1, 2))
    multiples = [0 if rarely() else rng.randint(1, 2) for _ in x[0]]
    return [x, multiples], lambda: tf.tile(dense(x), multiples)


@operation
def sparse_reorder() -> Case:
    x = some_sparse(some_shape(), ordered=False)
    return [x], lambda: tf.sparse.reorder(sparse(x))


@operation
def sparse_reshape() -> Case:
    x = some_sparse(numbers(rng.randint(1, 3), 1, 4), ordered=False)
    shape = rng.sample(x[0], len(x[0]))
    shape = rng.choice([shape, [*shape[1:], None], [None, 2], [None], [3, None, 1]])
    return [x, shape], lambda: tf.sparse.reshape(sparse(x), [dim or -1 for dim in shape])


@operation
def sparse_slice() -> Case:
    x = some_sparse(some_shape())
    start, size = [rng.choice([0, 0, 1, 2]) for _ in x[0]], numbers(len(x[0]), 1, 4)
    return [x, start, size], lambda: tf.sparse.slice(sparse(x), start, size)


@operation
def sparse_split() -> Case:
    x = some_sparse(numbers(rng.randint(1, 3), 2, 7))
    axis, pieces = rng.randrange(len(x[0])), rng.randint(1, 4)
    return [x, axis, pieces], lambda: tf.sparse.split(sparse(x), pieces, axis)


@operation
def sparse_concat() -> Case:
    shape = some_shape()
    axis, xs = rng.randrange(len(shape)), []
    for _ in range(rng.randint(2, 3)):
        shape = list(shape)
        shape[rng.randrange(len(shape)) if rarely() else axis] = rng.randint(1, 3)
        xs.append(some_sparse(shape))
    return [xs, axis], lambda: tf.sparse.concat(axis, [sparse(x) for x in xs])


@operation
def sparse_stack() -> Case:
    rank = rng.randint(1, 2)
    xs = [some_sparse(numbers(rank, 1, 4), ordered=False) for _ in range(rng.randint(2, 4))]

    def batch() -> tf.SparseTensor:
        spec = tf.SparseTensorSpec([None] * rank, tf.int32)
        rows = tf.data.Dataset.from_generator(lambda: map(sparse, xs), output_signature=spec)
        return next(iter(rows.batch(len(xs))))

    return [xs], batch


@operation
def sparse_unstack() -> Case:
    x = some_sparse(numbers(rng.randint(2, 3), 1, 4))
    return [x], lambda: list(tf.data.Dataset.from_tensor_slices(sparse(x)))


@operation
def sparse_retain() -> Case:
    x = some_sparse(some_shape(), ordered=False)
    keep = numbers(len(x[2]), 0, 1)
    return [x, keep], lambda: tf.sparse.retain(sparse(x), tf.cast(keep, tf.bool))


@operation
def sparse_to_dense() -> Case:
    x, fill = some_sparse(some_shape(), ordered=not rarely()), rng.choice([0, 7])
    return [x, fill], lambda: tf.sparse.to_dense(sparse(x), fill)


@operation
def sparse_from_dense() -> Case:
    x = some_dense(numbers(rng.randint(1, 3), 1, 3), high=1)
    return [x], lambda: tf.sparse.from_dense(dense(x))


@operation
def partition() -> Case:
    given = RowPartition.from_row_lengths(numbers(rng.randint(1, 5), 0, 3))
    form = rng.choice(["row_splits", "row_lengths", "row_starts", "row_limits", "value_rowids"])
    description = flat(getattr(given, form)())
    if description and rng.random() < 0.3:
        description[rng.randrange(len(description))] = rng.randint(-1, 4)
    size = {"row_starts": [int(given.nvals())], "value_rowids": [int(given.nrows())]}.get(form, [])
    make = getattr(RowPartition, f"from_{form}")
    arguments = [tf.constant(number, tf.int64) for number in [description, *size]]
    return [form, description, *size], lambda: flat(make(*arguments).row_splits())


@operation
def ragged_to_dense() -> Case:
    x, fill = some_ragged(rng.randint(1, 2)), rng.choice([0, 7])
    # TensorFlow cannot pad inside the flat values, nor find the uniform length of no rows.
    outer = [rng.choice([1, 3] if isinstance(p, dict) else [None, 1, 3]) for p in x[0]]
    shape = [rng.choice([None, None, 1, 3]), *outer, *x[1][0][1:]]
    return [x, shape, fill], lambda: ragged(x).to_tensor(fill, shape=shape)


@operation
def ragged_strip_padding() -> Case:
    x = some_dense(numbers(rng.randint(2, 3), 1, 3), high=1)
    ragged_rank = rng.randint(1, len(x[0]) - 1)
    make, zero = tf.RaggedTensor.from_tensor, tf.zeros(x[0][ragged_rank + 1 :], tf.int32)
    return [x, ragged_rank], lambda: make(dense(x), padding=zero, ragged_rank=ragged_rank)


@operation
def ragged_trim() -> Case:
    x = some_dense(numbers(rng.randint(2, 3), 1, 3))
    lengths = numbers(x[0][0], 0, 4)
    return [x, lengths], lambda: tf.RaggedTensor.from_tensor(dense(x), lengths)


@operation
def ragged_to_sparse() -> Case:
    x = some_ragged(rng.randint(1, 2))
    return [x], lambda: ragged(x).to_sparse()


@operation
def ragged_from_sparse() -> Case:
    whole = answer(ragged(some_ragged(1, [])).to_sparse())
    x = some_sparse([3, 3]) if rng.random() < 0.3 else whole
    return [x], lambda: tf.RaggedTensor.from_sparse(sparse(x))


@operation
def ragged_to_string() -> Case:
    x, edge = some_ragged(), rng.choice([None, 1, 2])
    printed = ragged_string_ops.ragged_tensor_to_string
    return [x, edge], lambda: printed(ragged(x), edge).numpy().decode()


@operation
def ragged_stack() -> Case:
    ragged_rank, inner = rng.randint(1, 2), rng.choice([[], [2]])
    xs = [some_ragged(ragged_rank, inner) for _ in range(rng.randint(1, 3))]
    return [xs], lambda: lists(tf.ragged.stack([ragged(x) for x in xs]))


@operation
def ragged_unstack() -> Case:
    x = some_ragged()
    return [x], lambda: [with_ragged_rank(row) for row in ragged(x)]


@operation
def ragged_split() -> Case:
    x = some_ragged(rng.randint(1, 2), rng.choice([[], [2], [4]]))
    shape = ragged(x).shape
    axis = rng.choice([0, len(shape) - 1, rng.randrange(len(shape))])
    size = shape[axis] or 0
    first = rng.randint(0, size)
    pieces = rng.choice([1, 2, [first, size - first + rarely()]])
    return [x, axis, pieces], lambda: [lists(piece) for piece in tf.split(ragged(x), pieces, axis)]


@operation
def ragged_gather() -> Case:
    x = some_ragged()
    rows = numbers(rng.randint(0, 3), 0, max(0, ragged(x).shape[0] - 1 + rarely()))
    return [x, rows], lambda: tf.gather(ragged(x), tf.constant(rows, tf.int32))


@operation
def ragged_boolean_mask() -> Case:
    x = some_ragged()
    depth = rng.randint(0, len(x[0]))
    items = int(([ragged(x).nrows()] + [p[-1] for p in ragged(x).nested_row_splits])[depth])
    mask = [x[0][:depth], some_dense([items], high=1)]
    return [x, mask], lambda: tf.ragged.boolean_mask(ragged(x), tf.cast(ragged(mask), tf.bool))


@operation
def ragged_merge_dims() -> Case:
    x = some_ragged(rng.randint(1, 2), rng.choice([[], [2], [1, 2]]))
    outer, inner = sorted(rng.sample(range(len(x[0]) + len(x[1][0])), 2))
    return [x, outer, inner], lambda: with_ragged_rank(ragged(x).merge_dims(outer, inner))


@operation
def ragged_matmul() -> Case:
    left, right, batch = rng.random() < 0.5, rng.random() < 0.5, rng.randint(0, 3)

    def side(sizes: list[list[int]], transposed: bool) -> Json:
        sizes = [size[::-1] if transposed else size for size in sizes]
        lengths = [[rows for rows, _ in sizes], [n for rows, n in sizes for _ in range(rows)]]
        splits = [[0, *np.cumsum(level).tolist()] for level in lengths[0 if batch else 1 :]]
        return [splits, some_dense([splits[-1][-1]])]

    sizes = [numbers(3, 1, 3) for _ in range(batch or 1)]
    a = side([[i, j] for i, j, _ in sizes], left)
    b = side([[j + rarely(), k] for _, j, k in sizes], right)
    return [a, b, left, right], lambda: with_ragged_rank(
        tf.matmul(ragged(a), ragged(b), left, right)
    )


@operation
def encode_sparse() -> Case:
    x = some_sparse(some_shape(), ordered=False)
    return [x], lambda: in_hex(tf.io.serialize_sparse(sparse(x)))


@operation
def encode_many_sparse() -> Case:
    x = some_sparse(numbers(rng.randint(2, 3), 1, 2))
    return [x], lambda: in_hex(tf.io.serialize_many_sparse(sparse(x)))


@operation
def decode_many_sparse() -> Case:
    rank = rng.randint(1, 2)
    rows = [some_sparse(numbers(rank + rarely(), 1, 3)) for _ in range(2)]
    strings = tf.stack([tf.io.serialize_sparse(sparse(row)) for row in rows])
    return [in_hex(strings)], lambda: tf.io.deserialize_many_sparse(strings, tf.int32)


TYPED_FIELDS = {
    5: [tf.float32],
    6: [tf.float64],
    7: [tf.int8, tf.int16, tf.int32, tf.uint8, tf.uint16],
    8: [tf.string],
    10: [tf.int64],
    11: [tf.bool],
    13: [tf.float16, tf.bfloat16],
    16: [tf.uint32],
    17: [tf.uint64],
}


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def nested(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def some_proto(field: int, dtype: tf.DType) -> bytes:
    """A TensorProto in one of its many spellings, which may list too few or too many values."""
    shape = [rng.choice([1, 2, 2, 3]) for _ in range(rng.randint(0, 2))]
    count = max(0, math.prod(shape) + rng.choice([0, 0, 0, -1, -9, 1]))
    dims = [nested(2, nested(2, b"\x08" + varint(dim))) for dim in shape]
    if dtype == tf.string:
        values = [rng.randbytes(rng.randint(0, 2)) for _ in range(count)]
        content = b"".join([varint(len(value)) for value in values] + values)
        listed = [nested(field, value) for value in values]
    else:
        wire_type, code = {5: (5, "<f"), 6: (1, "<d")}.get(field, (0, None))
        chosen = [rng.choice([0, 1, 7, 300, -2, 1 << 33]) for _ in range(count)]
        values = [struct.pack(code, value) if code else varint(value) for value in chosen]
        content = bytes(numbers(count * dtype.size, 0, 1 + rarely() if dtype.is_bool else 99))
        packed = rng.randint(0, count)
        listed = [nested(field, b"".join(values[:packed]))]
        listed += [varint(field << 3 | wire_type) + value for value in values[packed:]]
    body = [nested(4, content)] if rng.random() < 0.35 else listed
    parts = [
        b"\x08" + varint(dtype.as_datatype_enum),
        b"".join(dims),
        b"".join(body),
        b"\xf8\x01\x05",
    ]
    return b"".join(rng.sample(parts, len(parts)))


def recode(field: int, dtype: tf.DType) -> Case:
    proto = some_proto(field, dtype)
    return [proto.hex()], lambda: in_hex(tf.io.serialize_tensor(tf.io.parse_tensor(proto, dtype)))[
        0
    ]


def record(name: str, case: Case) -> None:
    arguments, ask = case
    try:
        result = answer(ask())
    except REFUSALS:
        result = None
    print(json.dumps([name, arguments, result], separators=(",", ":")))


def main() -> None:
    for make_case in OPERATIONS:
        for _ in range(CASES_PER_OPERATION):
            record(make_case.__name__, make_case())
    for field, dtypes in TYPED_FIELDS.items():
        for dtype in dtypes * 10:
            record("recode", recode(field, dtype))


if __name__ == "__main__":
    main()
