"""Random specs and values for structure.py, and their description as JSON.

A spec is a list that starts with its kind. A value is described by its flat components.
"""

import collections
import random
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf
from tensorflow.python.data.util.structure import NoneTensorSpec
from tensorflow.python.distribute.values import PerReplicaSpec
from tensorflow.python.framework import type_spec_registry

Json: TypeAlias = Any
Structured = tf.experimental.StructuredTensor
Point = collections.namedtuple("Point", ["y", "x"])

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64".split()
DTYPES += "float16 bfloat16 float32 float64 string".split()
KEYS = ["10", "9", "S", "a", "aa", "b c", "é"]
LEAVES = ["dense", "dense", "sparse", "ragged", "ragged", "array", "none", "structured"]
PARENTS = "list tuple dict named optional iterator dataset replicas composite".split()


@type_spec_registry.register("test.Pair")
class PairSpec(tf.TypeSpec):
    """A user's composite of other specs."""

    value_type = tuple

    def __init__(self, *children: Json) -> None:
        self.children = children

    def _serialize(self) -> Json:
        return self.children

    _component_specs = property(_serialize)

    def _to_components(self, value: Json) -> Json:
        return value

    def _from_components(self, components: Json) -> Json:
        return components


def random_shape(rng: random.Random, least_rank: int = 0) -> Json:
    if rng.random() < 0.1:
        return None
    return [rng.choice([None, 0, 2, 3, 300]) for _ in range(rng.randint(least_rank, 3))]


def random_spec(rng: random.Random, depth: int, kinds: list[str] = LEAVES + PARENTS) -> Json:
    kind = rng.choice([kind for kind in kinds if depth > 0 or kind in LEAVES])
    dtype = rng.choice(DTYPES)

    def child() -> Json:
        return random_spec(rng, depth - 1, kinds)

    match kind:
        case "dense":
            return [kind, dtype, random_shape(rng), rng.choice(["", "", "x"])]
        case "sparse":
            return [kind, dtype, random_shape(rng)]
        case "ragged":
            shape = random_shape(rng, 1)
            ragged_rank = rng.randrange(len(shape) if shape else 3)
            return [kind, dtype, shape, ragged_rank, rng.choice(["int32", "int64"])]
        case "array":
            return [kind, dtype, random_shape(rng), *rng.choices([None, False, True], k=2)]
        case "structured":
            shape = [rng.choice([None, 2, 3]) for _ in range(rng.randint(0, 3))]
            return [kind, shape, [[key, ["dense", dtype, shape, ""]] for key in ("a", "b")]]
        case "list" | "tuple" | "replicas" | "composite":
            return [kind, [child() for _ in range(rng.randint(kind == "replicas", 2))]]
        case "dict":
            return [kind, [[key, child()] for key in sorted(rng.sample(KEYS, rng.randint(0, 3)))]]
        case "named":
            return [kind, [[key, child()] for key in Point._fields]]
        case "optional" | "iterator":
            return [kind, child()]
        case "dataset":
            return [kind, rng.choice([[], [], [None], [5]]), child()]
    return [kind]


def mutated(rng: random.Random, spec: Json) -> Json:
    """A spec that mostly resembles `spec`."""

    def size(old: Json) -> Json:
        return rng.choice([old, old, old, None, 2])

    def shape(old: Json) -> Json:
        return None if old is None or rng.random() < 0.1 else [size(dim) for dim in old]

    match spec:
        case ["ragged", dtype, dims, 0, _] if rng.random() < 0.5:
            return ["dense", dtype, shape(dims), ""]
        case ["dense", dtype, [_, *_] as dims, _] if rng.random() < 0.1:
            return ["ragged", dtype, dims, 0, "int64"]
        case ["dense" | "sparse" | "ragged" | "array" as kind, *_] if rng.random() < 0.15:
            other = random_spec(rng, 0, [kind])
            return (
                [kind, spec[1], *other[2:]] if rng.random() < 0.7 else [kind, other[1], *spec[2:]]
            )
        case ["dense" | "sparse" | "ragged" | "array" as kind, dtype, dims, *rest]:
            return [kind, dtype, shape(dims), *rest]
        case ["list" | "tuple", children] if rng.random() < 0.2:
            return [rng.choice(["list", "tuple"]), children[rng.randint(0, 1) :]]
        case ["dict", [_, *rest]] if rng.random() < 0.2:
            return ["dict", rest]
        case ["list" | "tuple" | "replicas" | "composite" as kind, children]:
            return [kind, [mutated(rng, child) for child in children]]
        case ["dict" | "named" as kind, entries]:
            return [kind, [[key, mutated(rng, child)] for key, child in entries]]
        case ["optional" | "iterator" as kind, child]:
            return [kind, mutated(rng, child)]
        case ["dataset", dims, child]:
            return ["dataset", [size(dim) for dim in dims], mutated(rng, child)]
        case ["structured", dims, fields]:
            dims = [size(dim) for dim in dims]
            return ["structured", dims, [[key, [*old[:2], dims, ""]] for key, old in fields]]
    return spec


def build(spec: Json) -> Json:
    """TensorFlow's object for a description."""
    match spec:
        case ["dense", dtype, shape, name]:
            return tf.TensorSpec(shape, dtype, name or None)
        case ["sparse", dtype, shape]:
            return tf.SparseTensorSpec(shape, dtype)
        case ["ragged", dtype, shape, ragged_rank, splits]:
            return tf.RaggedTensorSpec(shape, dtype, ragged_rank, splits)
        case ["array", dtype, shape, dynamic_size, infer_shape]:
            return tf.TensorArraySpec(shape, dtype, dynamic_size, infer_shape)
        case ["structured", shape, fields]:
            outer = tf.experimental.DynamicRaggedShape.Spec._from_tensor_shape(
                shape, max(len(shape) - 1, 0), tf.int64
            )
            return Structured.Spec(_fields=build(["dict", fields]), _ragged_shape=outer)
        case ["list", children]:
            return [build(child) for child in children]
        case ["tuple", children]:
            return tuple(build(child) for child in children)
        case ["replicas", children]:
            return PerReplicaSpec(*map(build, children))
        case ["composite", children]:
            return PairSpec(*map(build, children))
        case ["dict", entries]:
            return {key: build(child) for key, child in entries}
        case ["named", entries]:
            return Point(**build(["dict", entries]))
        case ["optional", child]:
            return tf.OptionalSpec(build(child))
        case ["iterator", child]:
            return tf.data.IteratorSpec(build(child))
        case ["dataset", shape, child]:
            return tf.data.DatasetSpec(build(child), shape)
    return NoneTensorSpec()


def dims(shape: tf.TensorShape) -> Json:
    return None if shape.rank is None else shape.as_list()


def describe(spec: Json) -> Json:
    """The inverse of `build`."""
    match spec:
        case tf.TensorSpec():
            return ["dense", spec.dtype.name, dims(spec.shape), spec.name or ""]
        case tf.SparseTensorSpec():
            return ["sparse", spec.dtype.name, dims(spec.shape)]
        case tf.RaggedTensorSpec():
            splits = spec.row_splits_dtype.name
            return ["ragged", spec.dtype.name, dims(spec.shape), spec.ragged_rank, splits]
        case tf.TensorArraySpec():
            shape, dtype, *flags = spec._serialize()
            return ["array", dtype.name, dims(shape), *flags]
        case Structured.Spec():
            shape = spec._ragged_shape._to_tensor_shape()
            return ["structured", dims(shape), describe(dict(spec._fields))[1]]
        case PerReplicaSpec():
            return ["replicas", [describe(child) for child in spec._value_specs]]
        case PairSpec():
            return ["composite", [describe(child) for child in spec.children]]
        case tf.OptionalSpec():
            return ["optional", describe(spec._element_spec)]
        case tf.data.IteratorSpec():
            return ["iterator", describe(spec._element_spec)]
        case tf.data.DatasetSpec():
            return ["dataset", dims(spec._dataset_shape), describe(spec._element_spec)]
        case dict():
            return ["dict", [[key, describe(spec[key])] for key in sorted(spec)]]
        case tuple(_fields=keys):
            return ["named", [[key, describe(getattr(spec, key))] for key in keys]]
        case list() | tuple():
            return [type(spec).__name__, [describe(child) for child in spec]]
    assert isinstance(spec, NoneTensorSpec), spec
    return ["none"]


def random_dense(rng: random.Random, shape: list[int], dtype: str) -> tf.Tensor:
    count = int(np.prod(shape))
    if dtype == "string":
        return tf.constant(rng.choices(["", "a", "bcd"], k=count), tf.string, shape)
    numbers = np.array([rng.randint(-100, 100) * (rng.random() < 0.7) for _ in range(count)])
    return tf.cast(numbers.astype(np.int64).reshape(shape), dtype)


def random_splits(rng: random.Random, items: int) -> list[int]:
    return [0, *sorted(rng.choices(range(items + 1), k=rng.randint(0, 2))), items]


def random_value(rng: random.Random, depth: int) -> Json:
    kinds = ["dense", "sparse", "ragged", "array", "structured", "missing"]
    kind = rng.choice(kinds + ["tuple", "dict", "present"] * depth)
    dtype, rows = rng.choice(DTYPES), rng.randint(0, 3)
    inner = [rng.randint(0, 2) for _ in range(rng.randint(0, 1))]
    match kind:
        case "dense":
            return random_dense(rng, rng.choice([inner, [rows, *inner]]), dtype)
        case "sparse":
            indices = np.argwhere(random_dense(rng, [rows, *inner], "bool"))
            values = random_dense(rng, [len(indices)], dtype)
            return tf.SparseTensor(indices, values, [rows, *inner])
        case "ragged":
            # TensorFlow has kernels for ragged variants of these dtypes.
            value = random_dense(rng, [rows, *inner], rng.choice(["int32", "float32", "string"]))
            width = rng.choice([tf.int32, tf.int64])
            for _ in range(rng.randint(1, 2)):
                splits = tf.constant(random_splits(rng, value.shape[0]), width)
                value = tf.RaggedTensor.from_row_splits(value, splits)
            return value
        case "array":
            array = tf.TensorArray(tf.float32, rows + 1, clear_after_read=False)
            return array.unstack(random_dense(rng, [rows + 1, *inner], "float32"))
        case "structured":
            fields = {"x": random_dense(rng, [rows, *inner], "int32")}
            value = Structured.from_fields(fields, rng.choice([[], [rows], [rows]]))
            if value.rank and rng.random() < 0.5:
                partition = tf.experimental.RowPartition.from_row_splits(random_splits(rng, rows))
                return value.partition_outer_dimension(partition)
            return value
        case "missing":
            return tf.experimental.Optional.empty(tf.TensorSpec(inner, dtype))
        case "present":
            return tf.experimental.Optional.from_value(random_value(rng, depth - 1))
        case "tuple":
            return (random_value(rng, depth - 1), None, random_value(rng, depth - 1))
    return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, 2)}


def dense(tensor: tf.Tensor) -> Json:
    """Dtype, shape, and the values: strings as a list, and numbers as their bytes in hex."""
    array = np.asarray(tensor)
    is_text = tensor.dtype == tf.string
    values = (
        [item.decode() for item in array.ravel().tolist()] if is_text else array.tobytes().hex()
    )
    return [tensor.dtype.name, list(array.shape), values]


def flat(value: Json) -> list[Json]:
    """feedline's flat components of a value, each as its dense parts."""
    match value:
        case tf.Tensor() | tf.SparseTensor() | tf.RaggedTensor():
            return [[dense(part) for part in tf.nest.flatten(value, expand_composites=True)]]
        case tf.TensorArray():
            return flat(value.stack())
        case tf.experimental.Optional():
            return flat(value.has_value()) + (flat(value.get_value()) if value.has_value() else [])
        case Structured():
            splits = [partition.row_splits() for partition in value.row_partitions]
            records = [int(splits[-1][-1] if splits else value.nrows())] if value.rank else []
            outline = [dense(part) for part in [tf.zeros([*records, 0], tf.bool), *splits]]
            return [outline, *flat(dict(value._fields))]
        case None:
            return []
    children = [value[key] for key in sorted(value)] if isinstance(value, dict) else value
    return [component for child in children for component in flat(child)]
