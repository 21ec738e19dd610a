"""TFRecord files and the watch recordings, written and read without the code under test."""

import csv
import doctest
import fcntl
import re
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import feedline
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
WATCH = ROOT / "firmware-examples/watch"
CHANNELS = ["ax", "ay", "az", "wx", "wy", "wz"]


def blocks(page, language):
    """The text of each code block of `page` that is marked as `language`."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def snippet(page, language, words):
    """The one such block that has `words`."""
    (found,) = (block for block in blocks(page, language) if words in block)
    return found


@contextmanager
def c_examples_folder():
    """Where the tests of the C examples build for the M4F. They wait while this is held."""
    folder = ROOT / "target/c/thumbv7em-none-eabihf"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "turn", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield folder


def _crc_of_byte(crc):
    for _ in range(8):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def _with_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ _CRC_TABLE[(crc ^ byte) & 255]
    crc ^= 0xFFFFFFFF
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _varint(number):
    return bytes([number & 127 | 128]) + _varint(number >> 7) if number > 127 else bytes([number])


def _field(number, data):
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _feature(values):
    if not values:
        return b""
    if isinstance(values[0], bytes):
        return _field(1, b"".join(_field(1, value) for value in values))
    if isinstance(values[0], float):
        return _field(2, _field(1, struct.pack(f"<{len(values)}f", *values)))
    return _field(3, _field(1, b"".join(_varint(value % 2**64) for value in values)))


def record(**features):
    """One framed Example, whose features are lists."""
    entries = (_field(1, name.encode()) + _field(2, _feature(v)) for name, v in features.items())
    example = _field(1, b"".join(_field(1, entry) for entry in entries))
    return _with_crc(struct.pack("<Q", len(example))) + _with_crc(example)


def numbered_files(folder, lengths):
    """Files of records whose `id`s count up from 0, and the pattern that matches them."""
    ids = iter(range(sum(lengths)))
    for file, length in enumerate(lengths):
        chosen = [next(ids) for _ in range(length)]
        data = b"".join(record(id=[n], x=[n / 64, -n / 64], label=[n % 2]) for n in chosen)
        (folder / f"part-{file}.tfrecord").write_bytes(data)
    return str(folder / "part-*.tfrecord")


def ids(batches):
    return [int(number) for batch in batches for number in batch["id"].reshape(-1)]


def watch_recordings(*, held_out):
    """The exercise and the readings of each recording of the excerpt's test or train split."""
    recordings = {}
    with open(WATCH / "watch.csv") as log:
        for row in csv.DictReader(log):
            if (row["subject"] == "8") == held_out:
                _, rows = recordings.setdefault(row["recording"], (row["exercise"], []))
                rows.append([float(row[name]) for name in CHANNELS])
    return [(exercise, np.array(rows)) for exercise, rows in recordings.values()]


def small(folder, log, keys="", rest="", window=""):
    """Builds windows of two rows from the column `v` of `log`."""
    (folder / "log.csv").write_text(log)
    (folder / "r.toml").write_text(f"""
        input = {{ files = ["log.csv"], channels = ["v"], rate_hz = 10 {keys} }}
        window = {{ size = 2, hop = 2 {window} }}
        {rest}""")
    return feedline.build(str(folder / "r.toml"), str(folder / "out"))


def python(*args, **options):
    """Runs another interpreter to its end."""
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def run_commands(script):
    """Runs lines of shell in which `feedline` is this package's command, and gives their output."""
    shell = ["bash", "-ec", f'feedline() {{ "$0" -m feedline "$@"; }}\n{script}', sys.executable]
    return subprocess.run(shell, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_examples(module):
    """Runs the examples in a module's docstrings."""
    failed, tried = doctest.testmod(module, report=False)
    assert failed == 0 and tried > 0
