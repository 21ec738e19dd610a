"""The loader from a plain Python loop, beside the Rust loader, tf.data and the `tfrecord` package.

    target/tools/venv/bin/python tests/python/bench_loader.py [--alone] [WORKLOAD]...

The files and settings are those of tests/benches/loader.rs. Each contender has a process of its
own for each round of five epochs, of which the best counts. Python and Rust take turns to go first,
and the medians of their rounds are given.
`--alone` leaves the peers out.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
TORCH_PYTHON = ROOT / "target/tools/torch/bin/python"
RECORDS = {"dense": 100_000, "tabular": 400_000, "tokens": 200_000}
FEATURES = {
    "dense": ["x:float32[768]", "label:int64"],
    "tabular": [f"f{n}:float32" for n in range(13)]
    + [f"c{n}:int64" for n in range(26)]
    + ["tags:string:sparse"],
    "tokens": ["ids:int64:ragged", "label:int64"],
}
OURS = ["feedline", "feedline, mapped"]
ROUNDS = 3
OUR_ROUNDS = 8
EPOCHS = 5


def python_epoch(contender, workload, folder):
    import feedline

    settings = {"shuffle": 10_000, "mapped": "mapped" in contender, "threads": 2}
    loader = feedline.Loader(f"{folder}/*.tfrecord", 256, features=FEATURES[workload], **settings)
    column = "f0" if workload == "tabular" else "label"
    return sum(len(batch[column]) for batch in loader)


def package_epoch(folder):
    """The floats only: the package cannot batch features of varying length."""
    from tfrecord.torch.dataset import TFRecordDataset
    from torch.utils.data import ChainDataset, DataLoader

    # With an index, each worker reads its own half of a file.
    description = {"x": "float", "label": "int"}
    files = sorted(Path(folder).glob("*.tfrecord"))
    parts = [TFRecordDataset(str(file), f"{file}.index", description, 5_000) for file in files]
    return sum(len(batch["x"]) for batch in DataLoader(ChainDataset(parts), 256, num_workers=2))


def contend(contender, workload, folder):
    if contender == "tfrecord":
        from tfrecord.tools.tfrecord2idx import create_index

        for file in Path(folder).glob("*.tfrecord"):
            create_index(str(file), f"{file}.index")
    times = []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        rows = (
            python_epoch(contender, workload, folder)
            if contender in OURS
            else package_epoch(folder)
        )
        times.append(time.perf_counter() - start)
        assert rows == RECORDS[workload], rows
    print(min(times))


def run(*command):
    env = os.environ | {
        "PYTHONPATH": str(ROOT / "std-adapters/python"),
        "TF_CPP_MIN_LOG_LEVEL": "2",
    }
    words = list(map(str, command))
    return subprocess.run(
        words, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def seconds(*command):
    return float(run(*command).split()[0])


def main(workloads, with_peers):
    built = run("tests/python/develop", "release", "--bench=loader", "--message-format=json")
    (rust,) = filter(None, (json.loads(line).get("executable") for line in built.splitlines()))
    if with_peers:
        run(TORCH_PYTHON, "-m", "pip", "install", "-q", "tfrecord==1.14.6")
    for workload in workloads:
        with tempfile.TemporaryDirectory() as folder:
            run(rust, "--write", workload, folder)
            peer = None
            if with_peers:
                script = ROOT / "tests/tensorflow/loader_bench.py"
                job = [workload, folder, RECORDS[workload], EPOCHS]
                peer = median(seconds(sys.executable, script, *job) for _ in range(ROUNDS))
                print(f"{workload:8} {'tf.data':17} {peer:.3f} s")
            if with_peers and workload == "dense":
                job = ["--contend", "tfrecord", workload, folder]
                package = median(seconds(TORCH_PYTHON, __file__, *job) for _ in range(ROUNDS))
                print(f"{workload:8} {'tfrecord package':17} {package:.3f} s")
            for contender in OURS:
                job = ["--contend", contender, workload, folder]
                programs = {"python": [sys.executable, __file__], "rust": [rust]}
                times = {name: [] for name in programs}
                for turn in range(OUR_ROUNDS):
                    for name in sorted(programs, reverse=turn % 2 == 1):
                        times[name].append(seconds(*programs[name], *job))
                ours, in_rust = map(median, times.values())
                ratio = f", {peer / ours:.1f}x tf.data" if peer else ""
                beside = f"{ours / in_rust - 1:+.0%} on Rust's {in_rust:.3f} s{ratio}"
                print(f"{workload:8} {contender:17} {ours:.3f} s, {beside}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--contend"]:
        contend(*sys.argv[2:])
    else:
        main([arg for arg in sys.argv[1:] if arg in RECORDS] or RECORDS, "--alone" not in sys.argv)
