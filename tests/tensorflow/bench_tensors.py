"""Times TensorFlow's kernels on the data that `cargo bench --bench tensors` wrote.

The arguments are folders of raw arrays. Each gives a line of JSON: nanoseconds for one call of
each kernel. A kernel runs in a loop inside a `tf.function`, and the time of the same loop around
a trivial kernel is taken off, so that neither Python nor the executor is counted.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

ops = tf.raw_ops


def loop_time(kernel: Callable[..., tf.Tensor], inputs: list[tf.Tensor], calls: int) -> float:
    @tf.function
    def loop(*arguments: tf.Tensor) -> tf.Tensor:
        result = kernel(*arguments)
        for _ in tf.range(calls - 1):
            tf.autograph.experimental.set_loop_options(
                parallel_iterations=1, shape_invariants=[(result, tf.TensorShape(None))]
            )
            with tf.control_dependencies([result]):
                result = kernel(*arguments)
        return result

    times = []
    for _ in range(5):
        start = time.perf_counter_ns()
        loop(*inputs)
        times.append(time.perf_counter_ns() - start)
    return min(times) / calls


def measure(folder: Path) -> dict[str, float]:
    def load(name: str, dtype: type = np.int64) -> tf.Tensor:
        return tf.constant(np.fromfile(folder / name, dtype))

    values, shape, splits = load("values", np.float32), load("shape"), load("splits")
    ordered, shuffled = (tf.reshape(load(name), [-1, 2]) for name in ["ordered", "shuffled"])
    rows = ops.SerializeManySparse(
        sparse_indices=ordered, sparse_values=values, sparse_shape=shape, out_type=tf.variant
    )

    def reorder(i: tf.Tensor, v: tf.Tensor, s: tf.Tensor) -> tf.Tensor:
        return ops.SparseReorder(input_indices=i, input_values=v, input_shape=s)[1]

    def stack(rows: tf.Tensor) -> tf.Tensor:
        return ops.DeserializeSparse(serialized_sparse=rows, dtype=tf.float32)[1]

    def to_dense(i: tf.Tensor, v: tf.Tensor, s: tf.Tensor) -> tf.Tensor:
        return tf.sparse.to_dense(tf.SparseTensor(i, v, s), validate_indices=False)

    def pad(v: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
        return ops.RaggedTensorToTensor(
            shape=tf.constant(-1, tf.int64),
            values=v,
            default_value=0.0,
            row_partition_tensors=[splits],
            row_partition_types=["ROW_SPLITS"],
        )

    calls = max(3, 2_000_000 // len(values))
    overhead = loop_time(tf.identity, [values], 2000)
    kernels = {
        "sparse reorder": (reorder, [shuffled, values, shape]),
        "sparse stack": (stack, [rows]),
        "sparse to dense": (to_dense, [ordered, values, shape]),
        "ragged to dense": (pad, [values, splits]),
    }
    return {name: loop_time(*kernel, calls) - overhead for name, kernel in kernels.items()}


def main() -> None:
    # Loop-invariant work must stay in the loop.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    for folder in sys.argv[1:]:
        print(json.dumps(measure(Path(folder))))


if __name__ == "__main__":
    main()
