"""Times TensorFlow's kernels on the data that `cargo bench --bench tensors` wrote.

The arguments are folders of raw arrays. Each gives a line of JSON: nanoseconds for one call of
each kernel. Many calls are chained in one `tf.function`, and the time to call an empty function
is taken off, so that Python is not counted.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

ops = tf.raw_ops
FEWEST_CALLS = 3


def chain_time(kernel: Callable[..., tf.Tensor], inputs: list[tf.Tensor], calls: int) -> int:
    """Nanoseconds for the fastest run of `calls` calls, one after the other."""

    @tf.function(autograph=False)
    def chain(*arguments: tf.Tensor) -> tf.Tensor:
        result = kernel(*arguments)
        for _ in range(calls - 1):
            with tf.control_dependencies([result]):
                result = kernel(*arguments)
        return result

    times = []
    for _ in range(15 if calls == FEWEST_CALLS else 30):
        start = time.perf_counter_ns()
        chain(*inputs)
        times.append(time.perf_counter_ns() - start)
    return min(times)


def measure(folder: Path) -> dict[str, float]:
    def load(name: str, dtype: type = np.int64) -> tf.Tensor:
        return tf.constant(np.fromfile(folder / name, dtype))

    values, shape, splits = load("values", np.float32), load("shape"), load("splits")
    ordered, shuffled = (tf.reshape(load(name), [-1, 2]) for name in ["ordered", "shuffled"])
    rows = ops.SerializeManySparse(
        sparse_indices=ordered, sparse_values=values, sparse_shape=shape, out_type=tf.variant
    )

    zero, any_shape = tf.constant(0.0), tf.constant(-1, tf.int64)

    def reorder(i: tf.Tensor, v: tf.Tensor, s: tf.Tensor) -> tf.Tensor:
        return ops.SparseReorder(input_indices=i, input_values=v, input_shape=s)[1]

    def stack(rows: tf.Tensor) -> tf.Tensor:
        return ops.DeserializeSparse(serialized_sparse=rows, dtype=tf.float32)[1]

    def to_dense(i: tf.Tensor, v: tf.Tensor, s: tf.Tensor) -> tf.Tensor:
        return ops.SparseToDense(
            sparse_indices=i,
            output_shape=s,
            sparse_values=v,
            default_value=zero,
            validate_indices=False,
        )

    def pad(v: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
        return ops.RaggedTensorToTensor(
            shape=any_shape,
            values=v,
            default_value=zero,
            row_partition_tensors=[splits],
            row_partition_types=["ROW_SPLITS"],
        )

    calls = max(FEWEST_CALLS, 500_000 // len(values))
    overhead = chain_time(tf.identity, [values], 1)
    kernels = {
        "sparse reorder": (reorder, [shuffled, values, shape]),
        "sparse stack": (stack, [rows]),
        "sparse to dense": (to_dense, [ordered, values, shape]),
        "ragged to dense": (pad, [values, splits]),
    }
    return {
        name: (chain_time(*kernel, calls) - overhead) / calls for name, kernel in kernels.items()
    }


def main() -> None:
    # Calls with the same inputs must not be merged.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    for folder in sys.argv[1:]:
        print(json.dumps(measure(Path(folder))))


if __name__ == "__main__":
    main()
