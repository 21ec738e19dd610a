"""Records seeded runs of TensorFlow 1.15's state saver, or times it.

Later TensorFlows have no state saver, so this needs an environment of its own:

    python3.7 -m venv tf115
    tf115/bin/pip install tensorflow==1.15.5 'protobuf<3.21'
    tf115/bin/python tests/tensorflow/state_saver.py record tests/recorded/state_saver.jsonl.gz
    tf115/bin/python tests/tensorflow/state_saver.py time

Each recorded line is one run: its settings, and its steps with what TensorFlow answered.
"""

from __future__ import annotations

import gzip
import json
import random
import sys
import time

import numpy as np
import tensorflow as tf

RUNS = 300
# How long a call may block before it is recorded as waiting for ever.
PATIENCE = tf.RunOptions(timeout_in_ms=300)
ONE_AT_A_TIME = tf.ConfigProto(inter_op_parallelism_threads=2, intra_op_parallelism_threads=1)


def as_json(value: object) -> object:
    if isinstance(value, dict):
        return {name: as_json(part) for name, part in value.items()}
    if isinstance(value, tf.SparseTensorValue):
        return as_json({"indices": value[0], "values": value[1], "shape": value[2]})
    if isinstance(value, np.ndarray):
        return (value.astype(str) if value.dtype == object else value).tolist()
    return value


def random_sparse(rng: random.Random, shape: list[int]) -> dict:
    indices = [list(index) for index in np.ndindex(*shape) if rng.random() < 0.3]
    return {"indices": indices, "values": [rng.randint(1, 99) for _ in indices], "shape": shape}


def random_sequence(rng: random.Random, key: str, steps: int) -> dict:
    return {
        "key": key,
        "length": steps if rng.random() < 0.7 else rng.randint(0, steps),
        "x": [[rng.randint(1, 9), rng.randint(1, 9)] for _ in range(steps)],
        "word": [rng.choice(["a", "bc", "def"]) for _ in range(steps)],
        "events": random_sparse(rng, [steps, rng.randint(1, 4)]),
        "label": rng.randint(0, 9),
        "tags": random_sparse(rng, [2, rng.randint(1, 3)]),
    }


class Saver:
    """`batch_sequences_with_states`, driven one call at a time instead of by threads."""

    def __init__(self, settings: dict) -> None:
        self.inputs = {
            "key": tf.placeholder(tf.string, []),
            "length": tf.placeholder(tf.int32, []),
            "x": tf.placeholder(tf.int32, [None, 2]),
            "word": tf.placeholder(tf.string, [None]),
            "events": tf.sparse_placeholder(tf.int32, [None, None]),
            "label": tf.placeholder(tf.int32, []),
            "tags": tf.sparse_placeholder(tf.int32, [None, None]),
        }
        batch = tf.contrib.training.batch_sequences_with_states(
            input_key=self.inputs["key"],
            input_sequences={name: self.inputs[name] for name in ["x", "word", "events"]},
            input_context={name: self.inputs[name] for name in ["label", "tags"]},
            input_length=self.inputs["length"],
            initial_states={"sum": tf.constant([1, 2]), "seen": tf.constant(0)},
            num_unroll=settings["unroll"],
            batch_size=settings["batch_size"],
            num_threads=1,
            capacity=settings["capacity"],
            allow_small_batch=settings["small"],
            pad=settings["pad"],
        )
        self.runner = tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS)[0]
        self.ready = self.runner.queue.barrier.ready_size()
        fields = "key next_key sequence sequence_count length total_length insertion_index"
        self.outputs = {name: getattr(batch, name) for name in fields.split()}
        self.outputs.update(batch.sequences, **batch.context)
        self.outputs.update(sum=batch.state("sum"), seen=batch.state("seen"))
        self.saves = [
            batch.save_state("sum", batch.state("sum") + tf.reduce_sum(batch.sequences["x"], 1)),
            batch.save_state("seen", batch.state("seen") + batch.length),
        ]
        self.session = tf.Session(config=ONE_AT_A_TIME)

    def attempt(self, fetches: object, feed: dict | None = None) -> object:
        try:
            return self.session.run(fetches, feed, options=PATIENCE)
        except tf.errors.OpError as error:
            return type(error).__name__

    def push(self, sequence: dict) -> dict:
        feed = {self.inputs[name]: value for name, value in sequence.items()}
        feed[self.inputs["x"]] = np.reshape(sequence["x"], [-1, 2])
        for name in ["events", "tags"]:
            indices, values, shape = (sequence[name][key] for key in ["indices", "values", "shape"])
            feed[self.inputs[name]] = (np.reshape(indices, [-1, 2]), values, shape)
        return {"push": sequence, "error": self.attempt(self.runner.enqueue_ops[0], feed)}

    def take(self, save: bool = True) -> dict:
        answer = self.attempt([self.outputs, self.saves if save else []])
        if isinstance(answer, str):
            return {"take": None, "error": answer}
        return {"take": as_json(answer[0]), "error": None}


def refusal(rng: random.Random, settings: dict, saver: Saver, held: dict[str, int]) -> dict:
    """A sequence that TensorFlow refuses. That leaves it in disorder, so it ends a run."""
    unroll = settings["unroll"]
    unfinished = [key for key, segments in held.items() if segments > 1]
    if len(held) == settings["capacity"]:
        return saver.push(random_sequence(rng, "one too many", unroll))
    if not settings["pad"] and unroll > 1:
        return saver.push(random_sequence(rng, "uneven", unroll + 1))
    if unfinished and rng.random() < 0.6:
        key = rng.choice(unfinished)
        return saver.push(random_sequence(rng, key, held[key] * unroll))
    if rng.random() < 0.5:
        return saver.push(random_sequence(rng, "empty", 0))
    return saver.push({**random_sequence(rng, "too long", unroll), "length": unroll + 1})


def run(seed: int) -> dict:
    rng = random.Random(seed)
    batch_size, unroll = rng.randint(1, 4), rng.randint(1, 4)
    settings = {
        "batch_size": batch_size,
        "unroll": unroll,
        "capacity": batch_size + rng.randint(0, 4),
        "small": rng.random() < 0.7,
        "pad": rng.random() < 0.8,
    }
    tf.reset_default_graph()
    saver, steps = Saver(settings), []
    held = {}  # The segment count of each sequence in flight.

    def take() -> None:
        steps.append(saver.take())
        for key in (steps[-1]["take"] or {}).get("next_key", []):
            if key.startswith("STOP:"):
                del held[key[len("STOP:") :]]

    for _ in range(rng.randint(3, 16)):
        if len(held) < batch_size or (len(held) < settings["capacity"] and rng.random() < 0.5):
            # Keys come back once their sequence has finished.
            key = rng.choice([key for key in "abcdefghij" if key not in held])
            count = rng.randint(1, 4 * unroll) if settings["pad"] else rng.randint(1, 4) * unroll
            steps.append(saver.push(random_sequence(rng, key, count)))
            held[key] = -(-count // unroll)
        else:
            take()

    ending = rng.choices(["close", "cancel", "refusal"], [7, 1, 2])[0]
    if ending == "refusal":
        steps.append(refusal(rng, settings, saver, held))
    else:
        saver.session.run(saver.runner.close_op if ending == "close" else saver.runner.cancel_op)
        steps.append({ending: True, "error": None})
        while not steps[-1]["error"]:
            if ending == "close":
                take()
            else:
                steps.append(saver.take(save=False))
        steps.append(saver.push(random_sequence(rng, "late", unroll)))
    saver.session.close()
    return {"seed": seed, **settings, "steps": steps}


def record(path: str) -> None:
    lines = "".join(json.dumps(run(seed), separators=(",", ":")) + "\n" for seed in range(RUNS))
    with open(path, "wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
        packed.write(lines.encode())


def segments_per_second(threads: int) -> float:
    """The job of tests/benches/sequences.rs: unroll 20, 6 floats a step, 16 of state."""
    tf.reset_default_graph()
    batch = tf.contrib.training.batch_sequences_with_states(
        input_key=tf.as_string(tf.random_uniform([], 0, 2**62, tf.int64)),
        input_sequences={"x": tf.ones([200, 6])},
        input_context={},
        input_length=None,
        initial_states={"h": tf.zeros([16])},
        num_unroll=20,
        batch_size=32,
        num_threads=threads,
    )
    first_floats = batch.sequences["x"][:, 0, :1]
    save = batch.save_state("h", batch.state("h") + first_floats)
    with tf.Session() as session:
        coordinator = tf.train.Coordinator()
        runners = tf.train.start_queue_runners(session, coordinator)
        step = session.make_callable(save)
        for _ in range(500):
            step()
        batches, start = 0, time.perf_counter()
        while time.perf_counter() - start < 2:
            step()
            batches += 1
        rate = batches * 32 / (time.perf_counter() - start)
        coordinator.request_stop()
        coordinator.join(runners)
    return rate


if __name__ == "__main__":
    tf.logging.set_verbosity(tf.logging.ERROR)
    if sys.argv[1] == "record":
        record(sys.argv[2])
    else:
        print(max(segments_per_second(threads) for threads in [1, 3]))
