"""Writes two sensors' logs of seeded random counts, and NumPy's and SciPy's join of them.

Usage: aligned_streams.py FOLDER. Case N is N_acc.csv, N_gyro.csv and N_joined.txt, whose rows are
the number of an unbroken run and the four channels. Odd cases hold, and even ones interpolate.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import signal

RATE_HZ = 50
# Each sensor's nominal rate, as a multiple of the grid's.
RATIOS = [(1, 0.5), (1, 1), (2, 1), (4, 0.25), (2**0.5, 8), (0.7, 2)]

Run = tuple[np.ndarray, np.ndarray]


def runs(rng: np.random.Generator, ratio: float) -> list[Run]:
    """A sensor that drifts, jitters and has two holes, by a clock that passes 2^32."""
    rate_hz = RATE_HZ * ratio * rng.uniform(0.985, 1.015)
    steps = np.arange(int(12 * rate_hz))
    start = 2**32 - rng.uniform(4e6, 5e6)
    times = (start + (steps + rng.uniform(-0.2, 0.2, len(steps))) * 1e6 / rate_hz).astype(np.int64)
    counts = rng.integers(-32768, 32768, (len(steps), 2))
    first, second = (int(rng.uniform(at, at + 2) * rate_hz) for at in (2, 7))
    parts = [slice(first), slice(first + 2, second), slice(second + int(rate_hz), None)]
    return [(times[part], counts[part]) for part in parts]


def low_passed(run: Run, ratio: float) -> Run:
    """The first row stands for those before it. The last lack later ones, and are left out."""
    times, counts = run
    if ratio <= 1.1:
        return run
    reach = round(8 * ratio)
    taps = signal.firwin(2 * reach + 1, 0.44, window=("kaiser", 5.653), fs=ratio)
    padded = np.pad(counts, [(reach, 0), (0, 0)], "edge")
    return times[:-reach], np.stack([np.convolve(row, taps, "valid") for row in padded.T], 1)


def on_grid(grid: np.ndarray, sensor: list[Run], holds: bool) -> tuple[np.ndarray, np.ndarray]:
    """The run that covers each instant, or -1, and the readings there."""
    covering, values = np.full(len(grid), -1), np.zeros((len(grid), 2))
    for number, (times, counts) in enumerate(sensor):
        inside = (times[0] <= grid) & (grid <= times[-1])
        covering[inside] = number
        if holds:
            values[inside] = counts[np.searchsorted(times, grid[inside], "right") - 1]
        else:
            values[inside] = np.stack([np.interp(grid[inside], times, row) for row in counts.T], 1)
    return covering, values


folder = Path(sys.argv[1])
for case, ratios in enumerate(RATIOS):
    rng = np.random.default_rng(case)
    sensors = [runs(rng, ratio) for ratio in ratios]
    for name, sensor in zip(["acc", "gyro"], sensors, strict=True):
        rows = np.concatenate([np.column_stack(run) for run in sensor])
        np.savetxt(folder / f"{case}_{name}.csv", rows, "%d", ",", header="us,a,b", comments="")
    grid = max(sensor[0][0][0] for sensor in sensors) + np.arange(700) * 1_000_000 // RATE_HZ
    (in_acc, acc), (in_gyro, gyro) = (
        on_grid(grid, [low_passed(run, ratio) for run in sensor], case % 2 == 1)
        for sensor, ratio in zip(sensors, ratios, strict=True)
    )
    joined = np.column_stack([in_acc + in_gyro, gyro[:, 1], acc, gyro[:, 0]])
    np.savetxt(folder / f"{case}_joined.txt", joined[(in_acc >= 0) & (in_gyro >= 0)], "%.4f")
