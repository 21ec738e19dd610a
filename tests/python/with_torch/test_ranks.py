"""Real ranks, under `torchrun`, Accelerate and Lightning."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, blocks, numbered_files, python, record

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
    """For each rank, the ids of each of its steps."""
    logs = sorted(folder.glob(f"{run}-*.log"))
    return [[list(map(int, line.split())) for line in log.open()] for log in logs]


@pytest.fixture
def odd_files(tmp_path):
    """97 records: six steps of two batches of 8, and then one record for two ranks."""
    (tmp_path / "odd").mkdir()
    return numbered_files(tmp_path / "odd", [80, 17])


def records_of(ranks):
    """The ids in each rank's steps of one epoch, once those are seen to be as many, and sound."""
    assert len(ranks[0]) == len(ranks[1])
    assert all(1 <= len(step) <= 8 for rank in ranks for step in rank)
    return [number for rank in ranks for step in rank for number in step]


def test_torchrun_and_accelerate_give_each_record_once_an_epoch(files, odd_files, tmp_path):
    run = torchrun(2, Path(__file__).with_name("under_torchrun.py"), files, odd_files, tmp_path)
    assert run.returncode == 0, run.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert "out of `prepare`" in first.pop("refusal") and "97 records" in second.pop("refusal")
    assert len(first) == 8
    for case in first:
        epochs = [records_of(ranks) for ranks in zip(first[case], second[case], strict=True)]
        assert epochs[:1] != epochs[1:], case
        for records in epochs:
            if "dropping" in case:
                assert len(records) == len(set(records)) == 96
            else:
                assert sorted(records) == list(range(100 if "prepared" in case else 97)), case


def test_lightnings_launchers_give_each_record_once_an_epoch(odd_files, tmp_path):
    script = Path(__file__).with_name("under_lightning.py")
    run = on_loopback(sys.executable, script, odd_files, tmp_path)
    assert run.returncode == 0, run.stderr
    passes = {}
    for rank in range(2):
        for *name, step in map(json.loads, (tmp_path / f"{rank}.log").open()):
            passes.setdefault(tuple(name), [[], []])[rank].append(step)
    whole = {name: records_of(ranks) for name, ranks in passes.items() if "sanity" not in name[1]}
    for launcher in ("ddp_fork", "ddp"):
        stages = sorted(stage for of, stage, _ in whole if of == launcher)
        assert stages == ["fit train"] * 2 + ["fit validate"] * 2 + ["validate validate"]
        assert whole[launcher, "fit train", 0] != whole[launcher, "fit train", 1]
    assert [name for name, records in whole.items() if sorted(records) != list(range(97))] == []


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
    used = [number for rank in counted for step in rank for number in step]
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
