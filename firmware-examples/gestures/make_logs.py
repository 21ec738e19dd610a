"""Makes up what an accelerometer on a wrist might give, with a table of the gestures in it.

Usage: make_logs.py FOLDER

No one wore it: each "person" is a set of random habits. Gestures come among walking and bumps,
which fire the trigger too. `played.bin` has the last person's first two minutes, for QEMU.
"""

import math
import random
import struct
import sys
from pathlib import Path

RATE_HZ = 100
COUNTS_PER_G = 4096
PEOPLE = 8
SECONDS = 300

Motion = list[tuple[float, float, float]]


def knocks(draw: random.Random, count: int, pace: float) -> Motion:
    """Sharp pulses along z that ring for a moment."""
    apart = round(draw.uniform(16, 24) * pace)
    ring = [math.exp(-row / 2.5) * math.cos(row * 1.9) for row in range(apart)]
    return [(0.2 * value, 0, 2.2 * value) for _ in range(count) for value in ring]


def swings(draw: random.Random, count: float, pace: float) -> Motion:
    """Whole swings along x."""
    period = draw.uniform(13, 18) * pace
    values = (math.sin(math.tau * row / period) for row in range(round(count * period)))
    return [(2.0 * value, 0.5 * value, 0) for value in values]


def steps(draw: random.Random, pace: float) -> Motion:
    period = draw.uniform(45, 60) * pace
    phases = (math.tau * row / period for row in range(draw.randrange(200, 500)))
    return [(0.3 * math.sin(at / 2), 0.1 * math.cos(at), 0.6 * math.sin(at) ** 3) for at in phases]


def person(seed: int) -> tuple[Motion, list[tuple[int, int, str]]]:
    """Rows in g, and the first row, the end and the name of each gesture."""
    draw = random.Random(seed)
    pace, force = draw.uniform(0.85, 1.15), draw.uniform(0.8, 1.2)
    rows: Motion = []
    gestures = []
    while len(rows) < SECONDS * RATE_HZ:
        name, motion = draw.choice(
            [
                ("double_tap", knocks(draw, 2, pace)),
                ("shake", swings(draw, 3, pace)),
                ("", knocks(draw, 1, pace)),
                ("", swings(draw, 1, pace)),
                ("", steps(draw, pace)),
            ]
        )
        rest: Motion = [(0, 0, 0)] * draw.randrange(100, 200)
        if name:
            gestures.append((len(rows) + len(rest), len(rows) + len(rest) + len(motion), name))
        size, tilt = force * draw.uniform(0.7, 1.3), draw.uniform(-0.3, 0.3)
        for x, y, z in rest + motion:
            x, y, z = size * x + math.sin(tilt), size * y, size * z + math.cos(tilt)
            rows.append((draw.gauss(x, 0.03), draw.gauss(y, 0.03), draw.gauss(z, 0.03)))
    return rows + rows[:100], gestures


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, PEOPLE + 1):
        rows, gestures = person(number)
        counts = [[round(value * COUNTS_PER_G) for value in row] for row in rows]
        lines = (",".join(f"{count / COUNTS_PER_G:.5f}" for count in row) for row in counts)
        (folder / f"person{number}.csv").write_text("\n".join(["ax,ay,az", *lines, ""]))
        lines = (f"{start},{end},{name}" for start, end, name in gestures)
        (folder / f"person{number}.txt").write_text("\n".join(["start,end,label", *lines, ""]))
    played = [count for row in counts[: 120 * RATE_HZ] for count in row]
    (folder / "played.bin").write_bytes(struct.pack(f"<I{len(played)}h", len(played), *played))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
