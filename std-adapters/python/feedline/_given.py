"""Recipes and logs that are already in Python, in the forms that the native module takes."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._errors import ConfigError, DataError
from ._types import Array

# Numbers, text, or a tuple that holds timestamps in nanoseconds.
Column = Array | list[str] | tuple[Array]


def recipe_keys(recipe: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each key of `recipe` by its dotted name, with its value in TOML. None leaves a key out."""
    keys = []
    for name, value in recipe.items():
        if isinstance(value, Mapping) and value:
            inner = ((key, item) for key, item in value.items() if item is not None)
            keys += [(f"{_key(name)}.{_key(key)}", _toml(item)) for key, item in inner]
        elif value is not None:
            keys.append((_key(name), _toml(value)))
    return keys


def _key(name: object) -> str:
    text = str(name)
    return text if text.isascii() and text.isidentifier() else _toml(text)


def _toml(value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        # TOML reads JSON's strings, except for this one character.
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, Mapping):
        pairs = (f"{_key(key)} = {_toml(item)}" for key, item in value.items() if item is not None)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):
        return "[" + ", ".join(map(_toml, value)) + "]"
    raise ConfigError(f"a recipe cannot hold {value!r}; give text, a number, a list or a dict")


def log_columns(logs: Mapping[Any, Any]) -> list[tuple[str, list[tuple[str, Column]]]]:
    """Each of `logs` by its name, with its columns by theirs."""
    if not isinstance(logs, Mapping) or not logs:
        raise ConfigError('`logs` takes one or more tables by their names, as in {"walk": table}')
    return [(str(name), list(_columns(name, table))) for name, table in logs.items()]


def _columns(log: object, table: Any) -> Iterator[tuple[str, Column]]:  # noqa: ANN401
    for name, values in _named_values(log, table):
        try:
            array = _array(values)
        except ValueError as error:
            raise DataError(f"{log}: the column `{name}` is no array ({error})") from None
        if array.ndim == 2 and array.shape[1] == 1:
            array = array[:, 0]
        if array.ndim == 1:
            yield str(name), _column(array)
        elif array.ndim == 2 and array.shape[1] <= 4096:
            yield from ((f"{name}.{at}", _column(part)) for at, part in enumerate(array.T))
        else:
            cause = f"the column `{name}` has the shape {array.shape}"
            raise DataError(f"{log}: {cause}; give it a row for each frame")


def _named_values(log: object, table: Any) -> Iterable[tuple[object, Any]]:  # noqa: ANN401
    if hasattr(table, "get_columns"):  # Polars
        return [(column.name, column) for column in table.get_columns()]
    if hasattr(table, "iloc") and hasattr(table, "columns"):  # pandas
        levels = [table.index.get_level_values(at) for at in range(table.index.nlevels)]
        # An index with no name is only the rows' numbers, unless it holds times.
        levels = [level for level in levels if level.name is not None or level.dtype.kind in "Mmf"]
        named = [("index" if level.name is None else level.name, level) for level in levels]
        return [*table.items(), *(level for level in named if level[0] not in table.columns)]
    if hasattr(table, "column_names"):  # Arrow
        return zip(table.column_names, table.columns, strict=True)
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    if isinstance(table, Mapping):
        indexes = [column.index for column in table.values() if hasattr(column, "iloc")]
        if not all(index.equals(indexes[0]) for index in indexes):
            cause = "its Series have different indexes, so it is unclear which cells make a row"
            raise DataError(f"{log}: {cause}; give a DataFrame of them, or their arrays")
        return table.items()
    remedy = 'give a DataFrame, or a dict of arrays such as {"x": x}'
    raise DataError(f"{log}: a {type(table).__name__} has no named columns; {remedy}")


def _array(values: Any) -> Array:  # noqa: ANN401
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:  # pandas would give objects
        return np.asarray(values.to_numpy("datetime64[ns]"))
    if np.ma.isMaskedArray(values) and values.mask.any():
        return np.array(values.tolist(), object)  # with None where it is masked
    array = np.asarray(values)
    if not isinstance(values, np.ndarray) and _may_have_changed(array):
        return np.array(list(values), object)
    return array


def _may_have_changed(array: Array) -> bool:
    """NumPy makes text of a NaN among words, and floats of integers beside a missing one."""
    if array.dtype == np.float64:
        return bool(np.isnan(array).any() and (abs(array) > 2**53).any())
    return array.dtype.kind in "SU"


def _column(array: Array) -> Column:
    kind = array.dtype.kind
    if kind in "Mm":
        return (array.astype(f"{kind}8[ns]").view(np.int64),)
    if kind in "biuf" and np.can_cast(array.dtype, np.float32):
        return np.ascontiguousarray(array, np.float32)
    if kind in "iu" and array.max(initial=0) <= np.iinfo(np.int64).max:
        return np.ascontiguousarray(array, np.int64)
    if kind == "f":
        return np.ascontiguousarray(array, np.float64)
    return [_text(cell) for cell in array.tolist()]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    text = str(int(cell) if isinstance(cell, (bool, np.bool_)) else cell)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text
