"""A sweep of thresholds as a picture: misses against false alarms an hour."""

from __future__ import annotations

import math
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._events import EventFigures, EventReport

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 480, 36, 316
# Okabe and Ito's, which most people can tell apart. Further classes are only in the total.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


def svg(report: EventReport) -> str:
    """The rates' axis is logarithmic, and starts with a place for no false alarm at all."""
    least = math.floor(math.log10(1 / report.hours))
    greatest = max(1 / report.hours, *(it.false_alarms_per_hour for it in report.sweep))
    decades = range(least, math.floor(math.log10(greatest)) + 2)

    def x(rate: float) -> float:
        steps = 0.5 + math.log10(rate) - least if rate else 0
        return _LEFT + (_RIGHT - _LEFT) * steps / (len(decades) - 0.5)

    def y(share: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * share

    def point(of: EventFigures) -> tuple[float, float]:
        return x(of.false_alarms_per_hour), y(of.missed / max(of.found + of.missed, 1))

    parts = [_text(_LEFT, 20, "Each threshold's misses and false alarms", "start")]
    for rate in [0, *(10.0**decade for decade in decades)]:
        parts.append(_line([(x(rate), _TOP), (x(rate), _BOTTOM)], "#ddd", 1))
        parts.append(_text(x(rate), _BOTTOM + 16, f"{rate:g}"))
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(_line([(_LEFT, y(share)), (_RIGHT, y(share))], "#ddd", 1))
        parts.append(_text(_LEFT - 6, y(share) + 4, f"{share:.0%}", "end"))
    parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, "false alarms an hour"))
    middle = (_TOP + _BOTTOM) / 2
    parts.append(f'<g transform="rotate(-90 16 {middle})">{_text(16, middle, "events missed")}</g>')

    names = list(report.classes) if len(report.classes) > 1 else []
    curves = [
        (name, colour, [figures.classes[name] for figures in report.sweep])
        for name, colour in zip(names, _COLOURS, strict=False)
    ]
    curves.append(("all" if names else next(iter(report.classes)), "#000", report.sweep))
    for row, (name, colour, sweep) in enumerate(curves):
        height = _TOP + 8 + 18 * row
        parts.append(_line([point(figures) for figures in sweep], colour, 2))
        parts.append(_line([(_RIGHT + 16, height), (_RIGHT + 36, height)], colour, 2))
        printable = "".join(letter for letter in name[:16] if letter.isprintable())
        parts.append(_text(_RIGHT + 42, height + 4, printable, "start"))
    height = _TOP + 8 + 18 * len(curves)
    for across, down in (point(report), (_RIGHT + 26, height)):
        parts.append(f'<circle cx="{across:.1f}" cy="{down:.1f}" r="5"/>')
    parts.append(_text(_RIGHT + 42, height + 4, f"threshold {report.threshold:g}", "start"))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="364" font-size="12" '
        'font-family="sans-serif"><rect width="640" height="364" fill="#fff"/>'
        f"{''.join(parts)}</svg>\n"
    )


def _line(points: list[tuple[float, float]], colour: str, width: int) -> str:
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{listed}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
