"""A recipe as a function."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import DataError
from ._model import Model, shaped, to_native
from ._types import Array

_REMEDY = "give floats in the logs' units, or the sensor's counts as int16"

# A log may overshoot the sensor's range, and the feed then saturates as the sensor would. Readings
# this many times beyond it are in other units.
_FAR_BEYOND = 16


class Feed:
    """The code that firmware runs between its sensor and its model. `Dataset.feed` makes one.

    >>> import feedline
    >>> feed = feedline.open("out").feed("model.tflite")
    >>> feed.push(np.zeros((99, 6))).shape
    (0, 100, 6)
    >>> windows = feed.push(np.zeros((51, 6)))
    >>> windows.shape, windows.dtype
    ((2, 100, 6), dtype('int8'))

    Attributes:
        channels: The names of a frame's readings, in order.
    """

    def __init__(self, lock: _native.Lock, model: Model | None) -> None:
        self._native = _native.Feed(lock, None if model is None else to_native(model, lock))
        self._model, self._shape = model or Model(), lock.shape
        self._labels, self._rate_hz = lock.labels, lock.rate_hz or 1
        self.channels = self._native.channels()
        counts_per_unit = self._native.counts_per_unit
        self._ranges = None if counts_per_unit is None else 2**15 / np.abs(counts_per_unit)

    def push(self, frames: ArrayLike | Mapping[str, ArrayLike]) -> Array:
        """Takes one frame, or any number as `[frames, channels]`, and gives the windows that they
        complete, as `[windows, rows, channels]` unless the model has its channels first.

        Floats are in the logs' units, and `int16` is the sensor's own counts. Columns that have
        names, as in a DataFrame, a dict or a structured array, are taken by name.
        """
        names, width = _column_names(frames), len(self.channels)
        array = np.asarray(frames) if names is None else self._by_name(frames, names)
        is_sound = array.ndim == 1 and width == 1
        if not is_sound and (array.ndim > 2 or array.shape[-1:] != (width,)):
            raise DataError(f"frames of {self.channels} cannot have the shape {array.shape}")
        if array.dtype == np.int16:
            samples = self._native.push_counts(np.require(array, requirements="A").reshape(-1))
        elif array.dtype.kind == "f":
            self._check_units(array.reshape(-1, width))
            samples = self._native.push(array.astype(np.float32).reshape(-1))
        else:
            raise DataError(f"the frames are {array.dtype}; {_REMEDY}")
        return shaped(samples, self._model, self._shape)

    def _by_name(self, table: Any, names: list[str]) -> Array:  # noqa: ANN401
        for channel in self.channels:
            if names.count(channel) != 1:
                raise DataError(f"the frames must have one column {channel!r}, and have {names}")
        table = table._asdict() if isinstance(table, tuple) else table  # type: ignore[attr-defined]
        columns = [np.asarray(table[channel]) for channel in self.channels]
        if len({(column.shape, column.dtype == np.int16) for column in columns}) > 1:
            found = [f"{column.dtype}{list(column.shape)}" for column in columns]
            raise DataError(f"the columns {self.channels} are unlike: {found}; {_REMEDY}")
        array = np.stack(columns, axis=-1)
        # Readers of tables make integers of whole numbers. With no counts, those can only be units.
        return array.astype(float) if self._ranges is None and array.dtype == np.int64 else array

    def _check_units(self, frames: Array) -> None:
        """Refuses counts that have become floats, as `np.loadtxt` makes them."""
        if self._ranges is None:
            return
        are_whole = np.array_equal(frames, frames.round(), equal_nan=True)
        beyond = np.argwhere(abs(frames) > self._ranges * (1 if are_whole else _FAR_BEYOND))
        for frame, channel in beyond[:1]:
            raise DataError(
                f"`{self.channels[channel]}` is {frames[frame, channel]:g} in frame {frame}, "
                f"beyond the sensor's range of ±{self._ranges[channel]:.4g}; {_REMEDY}"
            )

    def detect(self, scores: ArrayLike) -> list[tuple[float, str]]:
        """Gives the recipe's detector the model's scores for the windows of the last `push`, as
        `[windows, outputs]`. Returns the time and the label of each detection.

        Scores are probabilities: floats, or `int8` or `uint8` as a TFLite softmax gives them. A
        time is the end of a window, in seconds since the feed started or restarted.
        """
        array = np.asarray(scores)
        if array.dtype not in (np.int8, np.uint8):
            array = array.astype(np.float32)
            if not np.all((array > -1e-3) & (array < 1.001)):
                raise DataError("the detector takes probabilities, and a score is not from 0 to 1")
        found = self._native.detect(np.require(array, requirements="A").reshape(-1))
        return [(frames / self._rate_hz, self._labels[label]) for label, frames in found]

    def gap(self, lost: int = 1) -> None:
        """Notes that `lost` frames are missing here. The recipe's `on_gap` says what follows."""
        self._native.lose(lost)

    def restart(self) -> None:
        """Discards the partial window, as at the start of a new recording."""
        self._native.restart()


def _column_names(frames: Any) -> list[str] | None:  # noqa: ANN401
    """The names of a table's columns, or of a row's, if it has any."""
    if isinstance(frames, np.ndarray | np.void):
        names = frames.dtype.names
    elif isinstance(frames, Mapping):
        names = tuple(frames)
    else:
        # Those of an Arrow table, a DataFrame, a named tuple, and one row of a DataFrame.
        places = ("column_names", "columns", "_fields", "index")
        found = (getattr(frames, place, None) for place in places)
        names = next((tuple(it) for it in found if isinstance(it, Iterable)), None)
    return list(names) if names and any(isinstance(name, str) for name in names) else None
