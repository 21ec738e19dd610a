"""A model's score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest

import numpy as np

from . import _display
from ._errors import ConfigError
from ._types import Array, Batch


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A model's predictions and scores on some windows. It prints as a table, and a notebook
    shades its confusion matrix.

    Attributes:
        labels: The names of the classes.
        targets: The names of the numbers to predict.
        predicted: The model's "label" and "target" for each window, whichever it has outputs for.
        expected: The true values, as far as they are known.
    """

    labels: list[str]
    targets: list[str]
    predicted: Batch
    expected: Batch = field(default_factory=dict)

    @property
    def confusion(self) -> Array:
        """The confusion matrix: true classes in rows, and predicted classes in columns."""
        counts = np.zeros((len(self.labels),) * 2, np.int64)
        np.add.at(counts, self._both("label"), 1)
        return counts

    @property
    def accuracy(self) -> float:
        """The share of the windows whose label is right."""
        return float(np.mean(np.equal(*self._both("label"))))

    @property
    def class_accuracy(self) -> dict[str, float]:
        """The accuracy for each class that has any windows."""
        rows = enumerate(zip(self.labels, self.confusion, strict=True))
        return {name: float(row[label] / row.sum()) for label, (name, row) in rows if row.any()}

    @property
    def mean_absolute_error(self) -> dict[str, float]:
        """Each target's mean absolute error, in the logs' units."""
        errors = np.abs(np.subtract(*self._both("target"))).mean(axis=0)
        return dict(zip(self.targets, errors.tolist(), strict=True))

    @property
    def rms_error(self) -> dict[str, float]:
        """The root of each target's mean squared error."""
        errors = np.sqrt(np.square(np.subtract(*self._both("target"))).mean(axis=0))
        return dict(zip(self.targets, errors.tolist(), strict=True))

    def _both(self, name: str) -> tuple[Array, Array]:
        if name not in self.predicted or name not in self.expected:
            raise ConfigError(f"no {name} is both predicted and known")
        return self.expected[name], self.predicted[name]

    def __repr__(self) -> str:
        describe = {"label": self._classes, "target": self._targets}
        return "\n\n".join(describe[name]() for name in self.predicted)

    def _repr_html_(self) -> str | None:
        if "label" not in self.predicted or "label" not in self.expected:
            return None
        targets = f"<pre>{escape(self._targets())}</pre>" if "target" in self.predicted else ""
        return _display.confusion(self.labels, self.confusion) + targets

    def _classes(self) -> str:
        predicted = self.predicted["label"]
        if "label" not in self.expected:
            counts = np.bincount(predicted, minlength=len(self.labels))
            return table([["taken for", "windows"], *zip(self.labels, counts, strict=True)])
        rows: list[list[object]] = [["class", "windows", "right", "taken for:", *self.labels]]
        shares = self.class_accuracy
        for name, counts in zip(self.labels, self.confusion, strict=True):
            if name in shares:
                rows.append([name, counts.sum(), f"{shares[name]:.1%}", "", *counts])
        return table([*rows, ["all", len(predicted), f"{self.accuracy:.1%}"]])

    def _targets(self) -> str:
        columns = {"mean prediction": self.predicted["target"].mean(axis=0).tolist()}
        if "target" in self.expected:
            columns["mean absolute error"] = self.mean_absolute_error.values()
            columns["rms error"] = self.rms_error.values()
        numbers = [[f"{number:.4g}" for number in column] for column in columns.values()]
        return table([["target", *columns], *zip(self.targets, *numbers, strict=True)])


def table(rows: Sequence[Sequence[object]]) -> str:
    # Escape control characters, since names come from the logs.
    texts = [[t if t.isprintable() else repr(t) for t in map(str, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*texts, fillvalue="")]
    lines = (
        [name.ljust(widths[0]), *(t.rjust(w) for t, w in zip(rest, widths[1:], strict=False))]
        for name, *rest in texts
    )
    return "\n".join("  ".join(line) for line in lines)
