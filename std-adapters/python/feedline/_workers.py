"""Tells a data set when the training process takes a second batch from its `DataLoader` workers.

The workers cannot know that: they read ahead, and how far they get in a short pass is a race.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from ._frameworks import calls_in


def starting_iterator() -> Any:  # noqa: ANN401
    """The iterator of a `DataLoader` that is starting a worker in this call, if one is."""
    for frame in calls_in("torch.utils.data.dataloader", "torchdata.stateful_dataloader"):
        if hasattr(iterator := frame.f_locals.get("self"), "_next_data"):
            return iterator
    return None


def on_second_batch(iterator: Any, notify: Callable[[], None]) -> None:  # noqa: ANN401
    """Calls `notify` in each pass of `iterator`. PyTorch has no public way to do this."""
    # A strong reference would make a cycle, and keep the workers alive after a pass.
    reference = weakref.ref(iterator)

    def next_data() -> object:
        own: Any = reference()
        if own._num_yielded == 1:
            notify()
        return type(own)._next_data(own)

    iterator._next_data = next_data
