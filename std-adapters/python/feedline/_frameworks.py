"""What the adapters need to know about a framework, and that it does not tell them."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType


def is_before(framework: ModuleType, version: str) -> bool:
    """Whether `framework` is of an older release than `version`."""

    def release(version: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", version)[:2]]

    return release(framework.__version__) < release(version)


def require(framework: ModuleType, least: str) -> None:
    """Fails if `framework` is older than the version `least`."""
    if is_before(framework, least):
        name, found = framework.__name__, framework.__version__
        raise ImportError(f"feedline needs {name} {least} or later, and this is {found}")


def require_of_callers(least: Mapping[str, str]) -> None:
    """The same for each of these packages that led here. One that is only imported does no harm."""
    for package, version in least.items():
        if any(calls_in(package)):
            require(sys.modules[package], version)


def calls_in(*packages: str) -> Iterator[FrameType]:
    """The running calls of these packages' functions that led here, innermost first.

    Keras's `fit` and Accelerate's loaders decide which batches are used, and pass none of their
    settings to a data set. Their calls are the only place to read those.
    """
    frame, prefixes = inspect.currentframe(), tuple(f"{package}." for package in packages)
    while frame:
        if f"{frame.f_globals.get('__name__')}.".startswith(prefixes):
            yield frame
        frame = frame.f_back
