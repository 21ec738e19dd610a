"""How a data set and a score show themselves in a notebook."""

from __future__ import annotations

import base64
from html import escape
from typing import TYPE_CHECKING

from ._types import Array

if TYPE_CHECKING:
    from ._dataset import Dataset

_MAX_CLASSES = 100


def summary(data: Dataset) -> str:
    counts = ", ".join(f"{count:,} {split}" for split, count in data.windows.items())
    classes = f", {len(data.labels)} classes" if data.labels else ""
    targets = f", targets {data.targets}" if data.targets else ""
    return f"{counts} windows of {list(data.shape)}{classes}{targets}"


def html(data: Dataset, svg: str) -> str:
    """A table of each class's windows, above the plot."""
    rows = [["class", *data.windows]]
    for label, name in enumerate(data.labels[:_MAX_CLASSES]):
        rows.append([name, *(f"{counts[label]:,}" for counts in data.class_windows.values())])
    if len(data.labels) > _MAX_CLASSES:
        rows.append([f"and {len(data.labels) - _MAX_CLASSES:,} more"])
    rows.append(["all", *(f"{count:,}" for count in data.windows.values())])
    table = "".join(f"<tr><td>{'</td><td>'.join(map(escape, row))}</td></tr>" for row in rows)
    return (
        f"<p><b>{escape(data.folder.name)}</b>: {escape(summary(data))}</p><table>{table}</table>"
        + image(svg, "Some train windows of each class")
    )


def image(svg: str, description: str) -> str:
    encoded = base64.b64encode(svg.encode()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{encoded}"/>'


def confusion(labels: list[str], counts: Array) -> str:
    """The confusion matrix, with each cell shaded by its share of its row."""
    names = [escape(name) for name in labels[:_MAX_CLASSES]]
    rows = [
        f'<tr><th></th><th colspan="{len(names)}" style="text-align:center">taken for</th></tr>',
        f"<tr><th>class</th><th>{'</th><th>'.join(names)}</th><th>windows</th><th>right</th></tr>",
    ]
    for label, name in enumerate(names):
        if total := counts[label].sum():
            shown = enumerate(counts[label, : len(names)])
            cells = "".join(_cell(count, total, guess == label) for guess, count in shown)
            scores = f"<td>{total:,}</td><td>{counts[label, label] / total:.1%}</td>"
            rows.append(f"<tr><th>{name}</th>{cells}{scores}</tr>")
    right, total = counts.trace(), counts.sum()
    part = f" These are the first {len(names)} classes." if len(names) < len(labels) else ""
    return (
        f"<p><b>{right / total:.1%} right</b>: {right:,} of {total:,} windows. Blue is right and "
        f"orange wrong, and darker is more of the class.{part}</p><table>{''.join(rows)}</table>"
    )


def _cell(count: int, total: int, is_right: bool) -> str:
    full = (96, 165, 250) if is_right else (251, 146, 60)
    # Even one window in thousands should show.
    strength = 0.15 + 0.85 * count / total if count else 0
    shade = "".join(f"{round(255 + (part - 255) * strength):02x}" for part in full)
    style = f"background-color:#{shade};color:{'#000' if count else '#999'};text-align:center"
    return f'<td style="{style}">{count:,}</td>'
