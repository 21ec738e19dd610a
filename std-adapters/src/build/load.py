"""Reads the windows in this folder. Written by `feedline build`.

>>> from load import WINDOWS, load
>>> model.fit(load("train").shuffle(WINDOWS["train"]).batch(32))
"""

import sys
from pathlib import Path

import tensorflow as tf

FINGERPRINT: str = ""
# Give the model's input this name, and `feedline export` refuses a lock that it does not fit.
INPUT_NAME: str = ""
# Frames, then channels.
SHAPE: list[int] = []
CHANNELS: list[str] = []
# A window's label is its class's place in this list.
LABELS: list[str] = []
# The numbers to predict, in the logs' units.
TARGETS: list[str] = []
FILES: dict[str, list[str]] = {}
WINDOWS: dict[str, int] = {}
TRAIN_WINDOWS_BY_LABEL: list[int] = []


def class_weights() -> dict[int, float]:
    """For Keras's `class_weight`: with these, every class that is in train counts alike."""
    counts = TRAIN_WINDOWS_BY_LABEL
    even_share = sum(counts) / max(sum(count > 0 for count in counts), 1)
    return {label: even_share / count if count else 0.0 for label, count in enumerate(counts)}


def load(split: str = "train") -> tf.data.Dataset:
    """The windows of `split` in input order, with a known length.

    Each is x, (x, label), (x, target) or, with both, (x, {"label": ..., "target": ...}).
    """
    if split not in FILES:
        raise ValueError(f"there is no split {split!r}, only {list(FILES)}")
    folder = Path(__file__).resolve().parent
    if (folder / "build.incomplete").exists():
        raise RuntimeError(
            f"{folder}: a build is replacing the files here, or was stopped while it did; "
            "wait for it, or build again"
        )
    paths = [str(folder / name) for name in FILES[split]]
    has_lock = (folder / "recipe.lock").exists()
    can_open_all = _allow_open_files(len(paths))
    features = {"x": tf.io.FixedLenFeature(SHAPE, tf.float32)}
    if LABELS:
        features["label"] = tf.io.FixedLenFeature([], tf.int64)
    if TARGETS:
        features["target"] = tf.io.FixedLenFeature([len(TARGETS)], tf.float32)

    def read(path: tf.Tensor) -> tf.data.Dataset:
        records = tf.data.TFRecordDataset(_of_this_build(path) if has_lock else path)
        # A shard that is read into memory in one go does not stay open.
        return records if can_open_all else records.window(1 << 30).flat_map(lambda whole: whole)

    def parse(record: tf.Tensor) -> object:
        example = tf.io.parse_single_example(record, features)
        x = example.pop("x")
        return (x, example) if len(example) > 1 else (x, *example.values()) if example else x

    # Windows were dealt to the shards in turn, so taking them in turn restores their order.
    shards = tf.data.Dataset.from_tensor_slices(paths)
    records = shards.interleave(read, cycle_length=len(paths))
    records = records.apply(tf.data.experimental.assert_cardinality(WINDOWS[split]))
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE)


def _of_this_build(path: tf.Tensor) -> tf.Tensor:
    """`path`, once the lock beside it is found to be this build's. Each epoch checks anew."""
    lock = tf.io.read_file(tf.strings.regex_replace(path, r"[^/\\]+$", "recipe.lock"))
    is_same = tf.strings.regex_full_match(tf.strings.substr(lock, 0, 512), f"(?s).*{FINGERPRINT}.*")
    message = [path, "was built again after load.py was imported; import it again"]
    with tf.control_dependencies([tf.debugging.Assert(is_same, message)]):
        return tf.identity(path)


def _allow_open_files(count: int) -> bool:
    """Raises the limit on open files if `count` more need that, and says whether they fit."""
    if sys.platform == "win32":
        return True
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # Another split may be open too, and the program has files of its own.
    wanted = 2 * count + 128
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return True
    if hard != resource.RLIM_INFINITY and hard < wanted:
        return False
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return True
