"""Has TensorFlow answer seeded questions about specs, and read what feedline encodes.

    structure.py record FILE    writes one JSON case a line, gzipped
    structure.py check FILE     reads lines of `CASE HEX`, feedline's encodings of those cases

`check` also fails if tests/recorded/structure.jsonl.gz is no longer what TensorFlow answers.
"""

import gzip
import json
import random
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from structure_cases import Json, build, describe, flat, mutated, random_spec, random_value
from tensorflow.core.framework import tensor_pb2
from tensorflow.core.protobuf import saved_model_pb2, struct_pb2
from tensorflow.python.data.experimental.ops import compression_ops
from tensorflow.python.data.util import structure
from tensorflow.python.saved_model import nested_structure_coder as coder

RECORDED = Path(__file__).parents[1] / "recorded/structure.jsonl.gz"
COMPRESSED = "tensorflow.data.CompressedElement"

Case = dict[str, Any]


def or_none(answer: Callable[[], Json]) -> Json:
    try:
        return answer()
    except (ValueError, AttributeError):
        return None


def relation(rng: random.Random) -> Case:
    a = random_spec(rng, 2)
    b = mutated(rng, a)
    # Only a spec has relations, so a nest is wrapped in one.
    left, right = tf.OptionalSpec(build(a)), tf.OptionalSpec(build(b))
    case = {"a": a, "b": b, "equal": left == right, "compatible": left.is_compatible_with(right)}
    # TensorFlow ignores an array's shape when it widens, and cannot widen a structured spec.
    if not any(kind in json.dumps(a) for kind in ("array", "structured")):
        wide = left.most_specific_common_supertype([right])
        case["subtype"] = left.is_subtype_of(right)
        case["supertype"] = describe(wide._element_spec) if wide else None
    return case


def batching(rng: random.Random) -> Case:
    kinds = ["dense", "sparse", "ragged", "none", "dataset", "tuple", "dict", "named", "optional"]
    spec, rows = random_spec(rng, 1, kinds), rng.choice([None, 0, 8])

    def each(change: Callable[[Any], Any]) -> Json:
        return or_none(lambda: describe(tf.nest.map_structure(change, build(spec))))

    case = {"spec": spec, "rows": rows, "batch": each(lambda leaf: leaf._batch(rows))}
    # Unbatching ragged rank 0 gives TensorFlow the ragged rank -1.
    if "-1" not in json.dumps(unbatch := each(lambda leaf: leaf._unbatch())):
        case["unbatch"] = unbatch
    parts = tf.nest.flatten(build(spec), expand_composites=True)
    return case | {"parts": [describe(part) for part in parts]}


def structured_value(rng: random.Random) -> Case:
    spec = random_spec(rng, 2)
    message = coder.encode_structure(build(spec))
    return {"spec": spec, "proto": message.SerializeToString(deterministic=True).hex()}


def compressed_element(value: Json) -> Case:
    variant = tensor_pb2.TensorProto.FromString(
        tf.io.serialize_tensor(compression_ops.compress(value)).numpy()
    ).tensor_content
    # One varint, the variant's length, comes first.
    start = next(at for at, byte in enumerate(variant) if byte < 0x80) + 1
    message = tensor_pb2.VariantTensorDataProto.FromString(variant[start:]).metadata
    spec = describe(structure.type_spec_from_value(value))
    return {"spec": spec, "components": flat(value), "compressed": message.hex()}


def signature(rng: random.Random) -> Case:
    def leaf() -> Json:
        named = ["dense", "int32", [], rng.choice(["", "x", "x_1", "y"])]
        return rng.choice([named, ["sparse", "int32", [2]], ["ragged", "int32", None, 2, "int64"]])

    arguments = [rng.choice([leaf(), ["tuple", [leaf(), leaf()]]]) for _ in range(2)]
    key = rng.choice(["foo:bar", "_ a/b", "é-.\\"])

    @tf.function(input_signature=[build(argument) for argument in arguments])
    def function(x: Json, x_1: Json) -> Json:
        return {"out": tf.constant(0)}

    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(tf.Module(), folder, signatures={key: function.get_concrete_function()})
        model = saved_model_pb2.SavedModel.FromString(Path(folder, "saved_model.pb").read_bytes())
    inputs = model.meta_graphs[0].signature_def[key].inputs
    names = {name: [inputs[name].name, inputs[name].dtype] for name in sorted(inputs)}
    return {"key": key, "arguments": arguments, "inputs": names}


def cases() -> Iterator[tuple[Case, Json]]:
    """Each case, and for a compressed element the value in it."""
    rng = random.Random(3)
    for make, count in [(relation, 200), (batching, 70), (structured_value, 70), (signature, 10)]:
        for _ in range(count):
            yield {"case": make.__name__} | make(rng), None
    for _ in range(60):
        value = random_value(rng, 2)
        yield {"case": "compressed_element"} | compressed_element(value), value


def as_line(case: Case) -> str:
    return json.dumps(case, separators=(",", ":")) + "\n"


def uncompress(message: bytes, like: Json) -> Json:
    variant = tensor_pb2.VariantTensorDataProto(type_name=COMPRESSED, metadata=message)
    scalar = tensor_pb2.TensorProto(dtype=tf.variant.as_datatype_enum, variant_val=[variant])
    tensor = tf.io.parse_tensor(scalar.SerializeToString(), tf.variant)
    return compression_ops.uncompress(tensor, structure.type_spec_from_value(like))


def check(encodings: Path) -> None:
    answered, recorded = list(cases()), gzip.decompress(RECORDED.read_bytes()).decode()
    assert "".join(as_line(case) for case, _ in answered) == recorded, "stale answers"
    lines = [line.split() for line in encodings.read_text().splitlines()]
    for index, encoded in lines:
        (case, value), ours = answered[int(index)], bytes.fromhex(encoded)
        if case["case"] == "structured_value":
            message = struct_pb2.StructuredValue.FromString(ours)
            assert message == coder.encode_structure(build(case["spec"])), case
            assert describe(coder.decode_proto(message)) == case["spec"], case
        else:
            assert flat(uncompress(ours, value)) == case["components"], case
    print(f"read {len(lines)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    command, path = sys.argv[1:]
    if command == "record":
        text = "".join(as_line(case) for case, _ in cases())
        Path(path).write_bytes(gzip.compress(text.encode(), mtime=0))
    else:
        check(Path(path))
