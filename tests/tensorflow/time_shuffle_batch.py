"""Prints the nanoseconds per element of `shuffle_batch` at its best, for six int16 values.

The arguments are the batch size, `min_after_dequeue`, the capacity and the number of threads.
Two numbers come out: for one element at a time, and with `enqueue_many`.
"""

import sys
import time

import numpy as np
import tensorflow.compat.v1 as tf

SECONDS = 0.4


def best_time(size: int, minimum: int, capacity: int, threads: int, many: bool) -> float:
    with tf.Graph().as_default():
        elements = tf.constant(np.ones([size, 6] if many else [6], np.int16))
        batch = tf.train.shuffle_batch([elements], size, capacity, minimum, threads, 1, many)
        with tf.Session() as session:
            coordinator = tf.train.Coordinator()
            runners = tf.train.start_queue_runners(session, coordinator)
            take = session.make_callable(batch)
            # The first batches come from a queue that was filled while nothing was timed.
            for _ in range(2 * (capacity - minimum) // size):
                take()
            times = []
            for _ in range(3):
                start, batches = time.perf_counter(), 0
                while time.perf_counter() - start < SECONDS:
                    take()
                    batches += 1
                times.append((time.perf_counter() - start) / (batches * size))
            coordinator.request_stop()
            coordinator.join(runners)
    return min(times) * 1e9


if __name__ == "__main__":
    settings = [int(argument) for argument in sys.argv[1:]]
    print(best_time(*settings, many=False), best_time(*settings, many=True))
