"""Reads the windows in this folder. Written by `feedline build`.

>>> from load import load
>>> model.fit(load("train").shuffle(10_000).batch(32))
"""

from pathlib import Path

import tensorflow as tf

FINGERPRINT: str = ""
# Frames, then channels.
SHAPE: list[int] = []
CHANNELS: list[str] = []
# A window's label is its class's place in this list.
LABELS: list[str] = []
FILES: dict[str, list[str]] = {}


def load(split: str = "train") -> tf.data.Dataset:
    """The windows of `split` in input order, as (x, label), or as x if there are no labels."""
    if split not in FILES:
        raise ValueError(f"there is no split {split!r}, only {list(FILES)}")
    paths = [str(Path(__file__).resolve().parent / name) for name in FILES[split]]
    features = {"x": tf.io.FixedLenFeature(SHAPE, tf.float32)}
    if LABELS:
        features["label"] = tf.io.FixedLenFeature([], tf.int64)

    def parse(record: tf.Tensor) -> "tf.Tensor | tuple[tf.Tensor, tf.Tensor]":
        example = tf.io.parse_single_example(record, features)
        return (example["x"], example["label"]) if LABELS else example["x"]

    # Windows were dealt to the shards in turn, so taking them in turn restores their order.
    shards = tf.data.Dataset.from_tensor_slices(paths)
    records = shards.interleave(tf.data.TFRecordDataset, cycle_length=len(paths))
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
