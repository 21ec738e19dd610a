"""Checks the files that feedline wrote in FOLDER/ours, and writes its own in FOLDER/theirs."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

OURS, THEIRS = Path(sys.argv[1], "ours"), Path(sys.argv[1], "theirs")
Ragged = tf.io.RaggedFeature

CONTEXT = {
    "x": tf.io.FixedLenFeature([2, 3], tf.float32),
    "weight": tf.io.FixedLenFeature([], tf.float32, default_value=1.5),
    "padded": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True, default_value=-1),
    "ids": Ragged(tf.int64),
    "tags": tf.io.VarLenFeature(tf.string),
    "scattered": tf.io.SparseFeature("at", "scattered", tf.float32, 50),
    "nested": Ragged(tf.int64, partitions=[Ragged.RowLengths("lengths")], validate=True),
}
LISTS = {
    "frames": tf.io.FixedLenSequenceFeature([2], tf.float32),
    "words": Ragged(tf.string),
    "marks": tf.io.VarLenFeature(tf.int64),
}


def arrays(name: str, tensor: tf.Tensor | tf.SparseTensor | tf.RaggedTensor) -> dict:
    """A tensor's arrays, named as in an .npz."""
    if isinstance(tensor, tf.SparseTensor):
        parts = ["indices", "values", "dense_shape"]
        return {f"{name}.{part}": getattr(tensor, part) for part in parts}
    if isinstance(tensor, tf.RaggedTensor):
        splits = zip(["row_splits", "row_splits.1"], tensor.nested_row_splits, strict=False)
        return {f"{name}.{part}": at for part, at in [("values", tensor.flat_values), *splits]}
    return {name: tensor}


def check_records() -> None:
    """Each compression holds the same records, which parse to the batch in batch.npz."""
    for compression in ["", "GZIP", "ZLIB"]:
        name = f"records.{compression.lower() or 'none'}"
        records = [r.numpy() for r in tf.data.TFRecordDataset(str(OURS / name), compression)]
        parsed = tf.io.parse_example(records, CONTEXT)
        _, lists, lengths = tf.io.parse_sequence_example(records, sequence_features=LISTS)
        expected = {"frames.lengths": lengths["frames"]}
        for feature, tensor in (parsed | lists).items():
            expected |= arrays(feature, tensor)

        batch = np.load(OURS / "batch.npz")
        assert set(batch.files) == {*expected, "padded.lengths"}, batch.files
        for array, tensor in expected.items():
            assert batch[array].shape == tensor.shape, array
            assert batch[array].tolist() == tensor.numpy().tolist(), array

        with tf.io.TFRecordWriter(str(THEIRS / name), compression) as writer:
            for record in records:
                writer.write(tf.train.SequenceExample.FromString(record).SerializeToString())


def check_checkpoints() -> None:
    reader = tf.train.load_checkpoint(str(OURS / "model"))
    assert len(reader.get_variable_to_shape_map()) == 5005
    assert [reader.get_tensor(f"many/{n}") for n in range(5000)] == list(range(5000))
    expected = {
        "weights": (tf.float32, [[1.5, 2.0], [3.0, -4.0]]),
        "flags": (tf.bool, [True, False]),
        "step": (tf.int64, -7),
        "nothing": (tf.uint8, []),
        "wörds": (tf.string, [b"", b"a" * 300, b"\0\xff"]),
    }
    for name, (dtype, values) in expected.items():
        assert reader.get_variable_to_dtype_map()[name] == dtype, name
        assert np.array(reader.get_tensor(name)).tolist() == values, name

    reader = tf.train.load_checkpoint(str(OURS / "loader"))
    assert reader.get_tensor("loader/settings/shuffle") == b"10"
    assert reader.get_tensor("loader/buffer").shape == (9, 4)


def write_checkpoints() -> None:
    """Three shards, merged, with tensors that are whole and tensors that are in slices."""
    grid = np.arange(600, dtype=np.int32).reshape(3, 200)
    shards = [
        [
            ("words", "", tf.constant([["", "a" * 300], ["é", "z"]])),
            ("grid", "3 200 -:100,100", grid[:, 100:]),
            ("split words", "3 2,1", tf.constant(["c"])),
        ],
        [
            ("half", "", tf.constant([1.0, -2.0], tf.float16)),
            ("complex", "", tf.constant(1j, tf.complex64)),
            ("grid", "3 200 -:0,100", grid[:, :100]),
            ("split words", "3 0,2", tf.constant(["a", "bb"])),
        ],
        [(f"many/{n:0100}", "", tf.constant(n, tf.int64)) for n in range(9000)],
    ]
    prefixes = [str(THEIRS / f"merged_temp/part-{n}") for n in range(len(shards))]
    for prefix, shard in zip(prefixes, shards, strict=True):
        names, slices, tensors = zip(*shard, strict=True)
        tf.raw_ops.SaveV2(
            prefix=prefix, tensor_names=names, shape_and_slices=slices, tensors=list(tensors)
        )
    tf.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=prefixes, destination_prefix=str(THEIRS / "merged")
    )

    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=1000)
    options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    tf.train.Checkpoint(grid=tf.Variable(grid)).write(str(THEIRS / "object"), options)


if __name__ == "__main__":
    THEIRS.mkdir()
    check_records()
    check_checkpoints()
    write_checkpoints()
