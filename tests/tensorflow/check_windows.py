"""Checks builds of the smartwatch recordings against NumPy, reading them with TensorFlow.

Usage: check_windows.py RECIPE BUILD_FOLDER...
"""

import csv
import runpy
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np


def expected(recipe_path: Path) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    recipe = tomllib.loads(recipe_path.read_text())
    with open(recipe_path.parent / recipe["input"]["files"][0]) as log:
        rows = list(csv.DictReader(log))
    x = np.array([[row[name] for name in recipe["input"]["channels"]] for row in rows], float)
    recordings = np.array([row["recording"] for row in rows])
    _, labels = np.unique([row["exercise"] for row in rows], return_inverse=True)
    is_test = np.isin([row["subject"] for row in rows], recipe["split"]["test"])
    x = (x - x[~is_test].mean(axis=0)) / x[~is_test].std(axis=0)

    size, hop = recipe["window"]["size"], recipe["window"]["hop"]
    edges = [0, *np.flatnonzero(recordings[1:] != recordings[:-1]) + 1, len(rows)]
    starts = np.concatenate([np.arange(a, b - size + 1, hop) for a, b in pairwise(edges)])
    splits = {"train": starts[~is_test[starts]], "test": starts[is_test[starts]]}
    return {name: (x[at[:, None] + np.arange(size)], labels[at]) for name, at in splits.items()}


def main(recipe: str, *folders: str) -> None:
    splits = expected(Path(recipe))
    for folder in folders:
        load = runpy.run_path(f"{folder}/load.py")["load"]
        worst = 0.0
        for name, (x, labels) in splits.items():
            found_x, found_labels = next(iter(load(name).batch(1 << 20)))
            np.testing.assert_array_equal(found_labels, labels)
            np.testing.assert_allclose(found_x, x, rtol=0, atol=1e-5)
            worst = max(worst, np.abs(found_x.numpy() - x).max())
        counts = " ".join(f"{name}={len(labels)}" for name, (_, labels) in splits.items())
        print(f"{counts}; at most {worst:.1e} from NumPy")


main(*sys.argv[1:])
