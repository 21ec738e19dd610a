"""Prints what TensorFlow's queues and dataset operations do in seeded cases, one JSON line each.

    target/tools/venv/bin/python tests/tensorflow/record_queues.py > tests/recorded/queues.jsonl

Elements are numbered from 0 in the order in which they are offered.
"""

import json
import random
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

Case = dict[str, Any]
REFUSALS = (tf.errors.CancelledError, tf.errors.OutOfRangeError)


class QueueRun:
    """One queue, and the calls on it that are known not to wait for ever."""

    def __init__(self, capacity: int, minimum: int, seed: int | None) -> None:
        self.capacity, self.minimum = capacity, minimum
        self.offered, self.closed = 0, False
        with tf.Graph().as_default():
            if seed is None:
                queue = tf.queue.FIFOQueue(capacity, tf.int32, shapes=[[]])
            else:
                queue = tf.queue.RandomShuffleQueue(capacity, minimum, tf.int32, [[]], seed=seed)
            self.items = tf.compat.v1.placeholder(tf.int32, [None])
            self.count = tf.compat.v1.placeholder(tf.int32, [])
            self.ops = {
                "push": queue.enqueue_many(self.items),
                "one": tf.reshape(queue.dequeue(), [1]),
                "exact": queue.dequeue_many(self.count),
                "up_to": queue.dequeue_up_to(self.count),
                "close": queue.close(),
                "size": queue.size(),
            }
            self.session = tf.compat.v1.Session()

    def size(self) -> int:
        return int(self.session.run(self.ops["size"]))

    def call(self, name: str, count: int) -> list[int] | None:
        """The elements that a call returns, or None if it is refused."""
        items = range(self.offered, self.offered + count) if name == "push" else range(0)
        self.offered += len(items)
        try:
            result = self.session.run(self.ops[name], {self.items: list(items), self.count: count})
        except REFUSALS:
            return None
        return [] if result is None else result.tolist()

    def stream(self, pushed: int, popped: int) -> list[int] | None:
        """Pops through a push that is waiting because it does not fit."""
        pusher = threading.Thread(target=self.call, args=("push", pushed))
        pusher.start()
        while self.size() < self.capacity:
            pass
        result = self.call("exact", popped)
        pusher.join()
        return result

    def step(self, rng: random.Random, may_wait: bool) -> list[Any]:
        room, ready = self.capacity - self.size(), max(self.size() - self.minimum, 0)
        name = rng.choice(["push"] * 8 + ["one", "exact", "up_to"] * 3 + ["stream"] * 3 + ["close"])
        if name == "close" and not self.closed:
            self.closed = True
            return [name, 0, self.call(name, 0)]
        if name == "stream" and may_wait and room > 0 and not self.closed:
            pushed = room + rng.randint(1, 12)
            popped = pushed - room + rng.randint(0, self.capacity - self.minimum)
            return [name, pushed, self.stream(pushed, popped)]
        if name == "one" and (self.closed or ready > 0):
            return [name, 1, self.call(name, 1)]
        if name in ("exact", "up_to"):
            count = rng.randint(0, 5 if self.closed else ready)
            return [name, count, self.call(name, count)]
        count = rng.randint(0, 2 if self.closed else room)
        return ["push", count, self.call("push", count)]


def queues(rng: random.Random) -> Iterator[Case]:
    for number in range(90):
        capacity = rng.randint(1, 9)
        seed = rng.randint(0, 2**31 - 2) if number % 3 else None
        minimum = 0 if seed is None else rng.randrange(capacity)
        run, may_wait = QueueRun(capacity, minimum, seed), number % 2 == 1
        calls = [run.step(rng, may_wait) for _ in range(20)]
        yield {"op": "queue", "capacity": capacity, "min": minimum, "seed": seed, "calls": calls}


def listed(dataset: tf.data.Dataset) -> list[Any]:
    return [np.asarray(element).tolist() for element in dataset.as_numpy_iterator()]


def interleaved(rng: random.Random) -> Case:
    lengths = [rng.randint(0, 5) for _ in range(rng.randint(1, 6))]
    cycle, block = rng.randint(1, 4), rng.randint(1, 3)
    inputs = tf.data.Dataset.from_tensor_slices(np.array(lengths)).enumerate()
    dataset = inputs.interleave(
        lambda i, n: tf.data.Dataset.range(10 * i, 10 * i + n), cycle, block
    )
    return {"op": "interleave", "args": [cycle, block], "lengths": lengths, "out": listed(dataset)}


def windowed(rng: random.Random) -> Case:
    length, drop = rng.randint(0, 12), rng.randint(0, 1)
    size, shift, stride = rng.randint(1, 4), rng.randint(1, 5), rng.randint(1, 3)
    dataset = tf.data.Dataset.range(length).window(size, shift, stride, bool(drop))
    out = [listed(window) for window in dataset]
    return {"op": "window", "args": [length, size, shift, stride, drop], "out": out}


def padded(rng: random.Random) -> Case:
    rank = rng.randint(1, 3)
    shapes = [[rng.randint(0, 3) for _ in range(rank)] for _ in range(rng.randint(1, 3))]
    sizes = [rng.choice([None, None, 3]) for _ in range(rank)]
    rows = tf.data.Dataset.from_tensor_slices(shapes).map(
        lambda shape: tf.reshape(tf.range(tf.reduce_prod(shape)) + 1, tf.unstack(shape))
    )
    [batch] = rows.padded_batch(3, sizes).as_numpy_iterator()
    out = [list(batch.shape), batch.ravel().tolist()]
    return {"op": "padded", "shapes": shapes, "sizes": sizes, "out": out}


def bucketed(rng: random.Random) -> Case:
    lengths = [rng.randint(0, 9) for _ in range(rng.randint(1, 20))]
    bounds, drop = sorted(rng.sample(range(1, 10), rng.randint(1, 3))), rng.random() < 0.5
    sizes = [rng.randint(1, 4) for _ in range(len(bounds) + 1)]
    rows = tf.data.Dataset.from_tensor_slices(lengths).enumerate()
    dataset = rows.bucket_by_sequence_length(lambda _, n: n, bounds, sizes, drop_remainder=drop)
    out = listed(dataset.map(lambda position, _: position))
    settings = {"bounds": bounds, "sizes": sizes, "drop": drop}
    return {"op": "bucket", "lengths": lengths, **settings, "out": out}


def padded_to_boundaries(rng: random.Random) -> Case:
    bounds = sorted(rng.sample(range(1, 8), rng.randint(1, 3)))
    lengths = [rng.randrange(bounds[-1]) for _ in range(rng.randint(1, 10))]
    sizes = [rng.randint(1, 3) for _ in range(len(bounds) + 1)]
    rows = tf.data.Dataset.from_tensor_slices(lengths).map(lambda n: tf.range(n) + 1)
    dataset = rows.bucket_by_sequence_length(
        tf.size, bounds, sizes, padding_values=-1, pad_to_bucket_boundary=True
    )
    settings = {"bounds": bounds, "sizes": sizes}
    return {"op": "boundary", "lengths": lengths, **settings, "out": listed(dataset)}


def main() -> None:
    rng = random.Random(4)
    cases = list(queues(rng))
    for make in (interleaved, windowed, padded, bucketed, padded_to_boundaries):
        cases += [make(rng) for _ in range(30)]
    for case in cases:
        print(json.dumps(case, separators=(",", ":")))


if __name__ == "__main__":
    main()
