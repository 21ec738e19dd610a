"""The example's training loop under `torchrun`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from support import ROOT, blocks, python, record

EXAMPLES = ROOT / "std-adapters/python/examples"


def on_loopback(*command):
    # PyTorch's store listens on every interface, whatever address it is given. So the ranks get a
    # network of their own, in which loopback is the only one.
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"']
    path = f"{os.environ['PYTHONPATH']}:{EXAMPLES}"
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": path}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}:/usr/sbin"
    words = [*isolated, "sh", *map(str, command)]
    return subprocess.run(words, env=env, cwd=EXAMPLES, capture_output=True, text=True, timeout=900)


def torchrun(ranks, *args):
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    addresses = ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", "--master-port=29517"]
    return on_loopback(*launcher, "--rdzv-backend=static", *addresses, *args)


def steps(folder, run):
    """For each rank, the ids of each of its steps. A blank row's is 0."""
    logs = sorted(folder.glob(f"{run}-*.log"))
    return [[list(map(int, line.split())) for line in log.open()] for log in logs]


def test_after_one_of_two_ranks_is_killed_three_finish_the_epoch(tmp_path):
    for name, ids in {"long": range(1, 81), "short": range(81, 102)}.items():
        records = (record(x=[n / 64, 1.0], label=[n % 2]) for n in ids)
        (tmp_path / f"{name}.tfrecord").write_bytes(b"".join(records))
    rank = [Path(__file__).with_name("rank.py"), tmp_path / "*.tfrecord", tmp_path]

    killed = torchrun(2, *rank, "killed", 6)
    assert killed.returncode != 0 and "SIGKILL" in killed.stderr, killed.stderr
    before = steps(tmp_path, "killed")
    assert len(before[1]) == 5 and len(before[0]) in (5, 6)

    resumed = torchrun(3, *rank, "resumed", 0)
    assert resumed.returncode == 0, resumed.stderr
    after = steps(tmp_path, "resumed")
    assert [len(rank) for rank in after] == [7, 7, 7]
    weights = [file.read_text() for file in tmp_path.glob("resumed-*.weights")]
    assert weights == weights[:1] * 3

    # The last checkpoint was after step 3, so later steps were lost with the model that took them.
    counted = [rank[:3] for rank in before] + after
    used = [number for rank in counted for step in rank for number in step if number]
    assert sorted(used) == list(range(1, 102))


def test_the_example_runs_by_itself(watch, tmp_path):
    trained = python(EXAMPLES / "train_torch.py", watch.folder, tmp_path / "run.pt", "--epochs=1")
    assert trained.stdout.startswith("test accuracy: "), trained.stderr


def test_the_manuals_command_trains_on_two_nodes(watch, tmp_path):
    (line,) = (code.strip() for code in blocks("docs/python.md", "sh") if "torchrun" in code)
    (tmp_path / "out").symlink_to(watch.folder)
    first = line.replace("HOST", "127.0.0.1").replace("/shared", shlex.quote(str(tmp_path)))
    second = first.replace("--node-rank 0", "--node-rank 1")

    trained = on_loopback("bash", "-ec", f"{second} &\n{first}\nwait $!")
    assert trained.returncode == 0, trained.stderr
    assert trained.stdout.count("test accuracy: ") == 1 and (tmp_path / "run.pt").exists()
