"""What a device would report: its detections, and how they match the events."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from . import _display, _sweep_plot
from ._evaluation import table
from ._types import PathLike

_LISTED_FALSE_ALARMS = 5


class Detection(NamedTuple):
    """One report of the detector.

    Attributes:
        file: Its log.
        time_s: The end of its window, in seconds from the log's first row.
        label: The class that was detected.
        score: The highest mean that this class reached before the hold ended.
        is_false_alarm: Whether it found no event.
    """

    file: str
    time_s: float
    label: str
    score: float
    is_false_alarm: bool


class MissedEvent(NamedTuple):
    """An event that no detection found: its log, the time of its start, and its class."""

    file: str
    time_s: float
    label: str


@dataclass(frozen=True)
class EventFigures:
    """How a detector did at one threshold.

    Attributes:
        threshold: The detector's.
        hours: How long the recordings are.
        found: The events that a detection found.
        missed: The others.
        false_alarms: The detections that found none.
        false_alarms_per_hour: Their rate.
        latency_s: The mean time from an event's start to its detection, or NaN if none was found.
        false_alarms_per_hour_range: Where the true rate lies, with 95% confidence.
        found_share_range: Where the true share of events found lies, likewise.
        classes: The same figures for each class that may fire.
    """

    threshold: float
    hours: float
    found: int
    missed: int
    false_alarms: int
    false_alarms_per_hour: float
    latency_s: float
    false_alarms_per_hour_range: tuple[float, float]
    found_share_range: tuple[float, float]
    classes: dict[str, EventFigures]


@dataclass(frozen=True, repr=False, eq=False)
class EventReport(EventFigures):
    """The outcome of `Dataset.evaluate_events`. It prints as a table, and a notebook plots it.

    Attributes:
        sweep: The figures at each of about a hundred thresholds, from the lowest.
        detections: All of them, in order.
        missed_events: Those that were not found.
        detect: The detector, as the lines of a recipe.
        validation: The figures by which the threshold was chosen, if it was.
    """

    sweep: list[EventFigures]
    detections: list[Detection]
    missed_events: list[MissedEvent]
    detect: str
    validation: EventFigures | None

    @property
    def worst_false_alarms(self) -> list[Detection]:
        """The false alarms, from the one that the model was surest of."""
        false_alarms = (detection for detection in self.detections if detection.is_false_alarm)
        return sorted(false_alarms, key=lambda detection: -detection.score)

    def plot(self, path: PathLike) -> None:
        """Writes an SVG picture of misses against false alarms an hour, over the sweep."""
        Path(path).write_text(_sweep_plot.svg(self), "utf-8")

    def __repr__(self) -> str:
        rows: list[list[object]] = [
            ["class", "events", "found", "missed", "false alarms", "an hour", "latency"]
        ]
        rows += [_row(name, figures) for name, figures in self.classes.items()]
        rows += [_row("all", self)] if len(self.classes) > 1 else []
        parts = [table(rows), self._sureness()]
        if worst := self.worst_false_alarms[:_LISTED_FALSE_ALARMS]:
            listed = [[it.file, f"{it.time_s:.2f} s", it.label, f"{it.score:.3f}"] for it in worst]
            parts.append(table([["worst false alarms", "at", "taken for", "score"], *listed]))
        if (chosen := self.validation) is not None:
            parts.append(
                f"# Chosen on validation: {chosen.found} of {chosen.found + chosen.missed} found, "
                f"at {_rate(chosen)}.\n{self.detect.rstrip()}"
            )
        return "\n\n".join(parts)

    def _sureness(self) -> str:
        text = f"At a threshold of {self.threshold:g}: {_rate(self)}"
        if not self.found + self.missed:
            return f"{text}."
        low, high = self.found_share_range
        return f"{text},\nand likely {low:.1%} to {high:.1%} of events found. Ranges are 95% sure."

    def _repr_html_(self) -> str:
        picture = _display.image(_sweep_plot.svg(self), "Misses against false alarms an hour")
        return f"<pre>{escape(repr(self))}</pre>{picture}"


def _row(name: str, of: EventFigures) -> list[object]:
    latency = "-" if math.isnan(of.latency_s) else f"{of.latency_s:.2f} s"
    rate = f"{of.false_alarms_per_hour:.1f}"
    return [name, of.found + of.missed, of.found, of.missed, of.false_alarms, rate, latency]


def _rate(of: EventFigures) -> str:
    low, high = of.false_alarms_per_hour_range
    length = f"{of.hours:.2f} hours" if of.hours >= 1 else f"{60 * of.hours:.1f} minutes"
    rate = f"{of.false_alarms_per_hour:.1f} false alarms an hour"
    return f"{rate} (likely {low:.1f} to {high:.1f}, from {length})"


def report(native: dict[str, Any], labels: list[str]) -> EventReport:
    """The report whose parts the native module gave."""

    def figures(parts: dict[str, Any]) -> EventFigures:
        classes: Any = {labels[label]: figures(own) for label, own in parts["classes"]}
        return EventFigures(**parts | {"classes": classes})

    own = figures(native["figures"])
    return EventReport(
        **{field.name: getattr(own, field.name) for field in fields(own)},
        sweep=[figures(parts) for parts in native["sweep"]],
        detections=[
            Detection(file, time_s, labels[label], *rest)
            for file, time_s, label, *rest in native["detections"]
        ],
        missed_events=[
            MissedEvent(file, at, labels[label]) for file, at, label, *_ in native["missed"]
        ],
        detect=native["detect"],
        validation=native["validation"] and figures(native["validation"]),
    )
