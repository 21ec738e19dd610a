"""Records TensorFlow's answers for the string and lookup helpers.

target/tools/venv/bin/python tests/tensorflow/strings.py tests/recorded/strings.json.gz
"""

import gzip
import itertools
import json
import random
import struct
import sys

import numpy as np
import tensorflow as tf

rng = random.Random(5)


def texts(tensor: tf.Tensor) -> list[str]:
    return [text.decode() for text in tensor.numpy()]


def bits(value: float) -> int:
    return struct.unpack("<Q", struct.pack("<d", value))[0]


def numbers() -> dict:
    floats = [0.0, -0.0, 0.125, 0.375, 0.5, 1.5, 2.5, -42.0, 1234.5, 999999.5, 1234567.0, 9.9999995]
    floats += [1e-4, 9.99999e-5, 1e5, float("inf"), float("-inf"), float("nan")]
    floats += [rng.uniform(-1, 1) * 10 ** rng.randint(-9, 9) for _ in range(20)]
    # No subnormal number: TensorFlow's threads flush those to zero.
    floats += [1e100, sys.float_info.min, sys.float_info.max]
    integers = [0, 7, -42, 123456, 2**63 - 1, -(2**63)]
    with np.errstate(over="ignore"):
        singles = np.float32(floats)
    inputs = {"f64": np.float64(floats), "f32": singles, "i64": np.int64(integers)}
    cases = []
    for notation, precision, width, fill in itertools.product(
        ["fixed", "scientific", "shortest"], [-1, 0, 1, 2, 17], [-1, 11], ["", "0", "-", "+", " "]
    ):
        options = {"precision": precision, "width": width, "fill": fill}
        flags = {} if notation == "fixed" else {notation: True}
        case = {"notation": notation, **options}
        for name, values in inputs.items():
            # TensorFlow, unlike printf, ignores the width of those last three.
            values = values[:-3] if name == "f64" and width > 0 else values
            try:
                case[name] = texts(tf.strings.as_string(values, **options, **flags))
            except tf.errors.InvalidArgumentError:
                case[name] = None
        cases.append(case)
    return {"float_bits": [bits(value) for value in floats], "integers": integers, "cases": cases}


def summaries() -> list[dict]:
    def real() -> float:
        return round(rng.uniform(-9, 9), rng.choice([1, 6, 20])) * 10.0 ** rng.randint(-9, 20)

    samples = {
        "int32": lambda: rng.randint(-99, 99),
        "float32": real,
        "float64": real,
        "bool": lambda: rng.random() < 0.5,
        "string": lambda: rng.choice(
            ["", "a b", 'say "hi"', "it's", "tab\t\r\n", "\\", "é\x01a\x7f"]
        ),
    }
    shapes = [[], [], [], [0], [1], [6], [7], [10], [2, 3], [8, 1], [0, 2], [5, 2, 5]]
    cases = []
    for (dtype, sample), shape, edge in itertools.product(samples.items(), shapes, [-1, 1, 3]):
        values = [sample() for _ in range(int(np.prod(shape)))]
        if dtype == "bool" and not values:
            continue  # TensorFlow prints nothing at all for these, not even brackets.
        tensor = tf.reshape(tf.constant(values, dtype), shape)
        text = tf.strings.format("<{}>", [tensor], summarize=edge).numpy().decode()
        if dtype.startswith("float"):
            values = [bits(value) for value in values]
        cases.append({"dtype": dtype, "shape": shape, "values": values, "edge": edge, "text": text})
    return cases


def substrings() -> list[list]:
    cases = []
    for text, start, length in itertools.product(["", "hello"], range(-7, 8), [-1, 0, 2, 1000]):
        try:
            cases.append([text, start, length, texts(tf.strings.substr([text], start, length))[0]])
        except tf.errors.InvalidArgumentError:
            cases.append([text, start, length, None])
    return cases


def fingerprints() -> list[int]:
    """Of every length to 300: FarmHash has a path for each class of lengths."""
    keys = [bytes((7 * at + size) % 256 for at in range(size)) for size in range(301)]
    return [int.from_bytes(row.tobytes(), "little") for row in tf.fingerprint(keys).numpy()]


def lookups() -> dict:
    def ids(words: list, keys: list, dtype: tf.DType) -> dict:
        numbered = tf.range(len(words), dtype=tf.int64)
        table = tf.lookup.KeyValueTensorInitializer(tf.constant(words, dtype), numbered)
        found = tf.lookup.StaticVocabularyTable(table, 1000).lookup(tf.constant(keys, dtype))
        return {"words": words, "keys": keys, "ids": found.numpy().tolist()}

    words = ["the", "a", "", "zebra", "é", "ab"]
    return {
        "text": ids(words, [*words, "b", "The", "zebras", "x" * 128], tf.string),
        "integers": ids([10, -3, 7], [7, -3, 10, 0, 11, -(2**63)], tf.int64),
    }


answers = {
    "numbers": numbers(),
    "summaries": summaries(),
    "substrings": substrings(),
    "fingerprints": fingerprints(),
    "lookups": lookups(),
}
with open(sys.argv[1], "wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
    packed.write(json.dumps(answers, separators=(",", ":")).encode())
