"""A `Loader` for PyTorch's `DataLoader`. Importing this imports PyTorch."""

from __future__ import annotations

import itertools
import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch.utils.data import get_worker_info

from . import _ranks, _workers
from ._errors import ConfigError
from ._frameworks import calls_in, require, require_of_callers
from ._ledger import Ledger, Page, Start
from ._loader import Loader
from ._types import Batch

__all__ = ["Dataset"]

require(torch, "2.0")
_TRAINERS = {
    "accelerate": "1.0",
    "lightning": "2.0",
    "pytorch_lightning": "2.0",
    "torchdata": "0.8",
}


class Dataset(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """One epoch of `loader` for each pass, as dicts of tensors. Strings stay NumPy arrays.

    >>> import feedline
    >>> train = Dataset(feedline.open("out").batches("train", 64))
    >>> for batch in torch.utils.data.DataLoader(train, batch_size=None):
    ...     x, label = batch["x"], batch["label"]
    >>> x.shape
    torch.Size([61, 100, 6])

    The batches are the same with any number of `DataLoader` workers. The loader has threads, so it
    is fastest with none, and needs no `DataLoader` at all.

    Each rank of `torch.distributed` gets a share of its own. With several, `remainder="keep"`
    becomes "deal", so that all take as many steps, and every row is a record.

    Args:
        loader: Its `first_epoch` is the first that is given, and its `epochs` do not count. If it
            has a `shard`, that is taken in place of the rank's. `shard=(0, 1)` is all records.
    """

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._ledger = Ledger({"epoch": loader.first_epoch, "place": None})
        self._latest: _Pass | None = None
        # In a worker: a start for it alone, and what only its parent could see.
        self._given: Start | None = None
        self._parents_group: list[int] | None = None
        self._parents_wrapper: str | None = None
        self._parent_counts_batches = False

    @property
    def epoch(self) -> int:
        """The epoch that the next pass gives, or goes on with."""
        with self._ledger.page() as page:
            return int(page.next["epoch"])

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next pass's epoch. Without this, each pass has the one after the last."""
        # Accelerate calls this before each pass with a count from 0, which would undo a resume.
        if any(call.f_code.co_name == "__iter__" for call in calls_in("accelerate.data_loader")):
            return
        with self._ledger.page() as page:
            is_next = epoch == page.next["epoch"] and not get_worker_info()
            start = page.next if is_next else {"epoch": epoch, "place": None}
        self.load_state_dict(start)

    def __len__(self) -> int:
        """This rank's batches in an epoch."""
        with self._ledger.page() as page:
            place = self._locate(page)
        share, steps = self._share(place)
        return share.steps_per_epoch if steps is None else steps

    def __iter__(self) -> Iterator[dict[str, Any]]:
        info = get_worker_info()
        with self._ledger.page() as page:
            name = self._ledger.name_pass(info.id, info.seed) if info else None
            place, on_second_batch = self._locate(page), None
            if info and name:
                may_look = self._parent_counts_batches and info.dataset is self
                start = page.begin_in_worker(name, place.ranks, self._given, may_look)
                self._given = None
            else:
                start, page.is_in_workers = page.begin(place.ranks), False
                page.look_or_use_up(start, place.ranks)
                on_second_batch = self._ledger.end_look if page.was_looked_at else None
        self._latest = _Pass(self, *self._share(place), start, place, on_second_batch)
        return self._latest

    def _locate(self, page: Page) -> _Place:
        """Looks for the rank only now, since launchers make the data set before the ranks."""
        require_of_callers(_TRAINERS)
        group, wrapper, info = _ranks.in_group(), _ranks.accelerate_wrapper(), get_worker_info()
        if info:
            later_group = page.group if self._ledger.is_later_pass else None
            group = group or later_group or self._parents_group
            wrapper = wrapper or self._parents_wrapper
        else:
            page.group, self._parents_group, self._parents_wrapper = group, None, None
        rank, ranks = group or _ranks.in_environment()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        return _Place(rank, ranks, worker, workers, wrapper if ranks > 1 else None)

    def _share(self, place: _Place) -> tuple[Loader, int | None]:
        """What to read, and after how many steps to stop, if that is not at its end."""
        if place.wrapper:
            return self._loader, _ranks.steps_to_dispatch(self._loader, place.ranks, place.wrapper)
        return _ranks.share(self._loader, place.rank, place.ranks), None

    def state_dict(self) -> dict[str, Any]:
        """The epoch, and the position after the last batch.

        With `shuffle="all"`, any one rank's state resumes any number of ranks. To save the position
        of workers, use torchdata's `StatefulDataLoader`, which calls this in each.
        """
        latest = self._latest
        if latest and (latest.is_set_aside or latest.process != os.getpid()):
            latest = None
        if latest and get_worker_info():
            return latest.state()
        with self._ledger.page() as page:
            if page.is_in_workers and not get_worker_info():
                remedy = "use num_workers=0, or torchdata's StatefulDataLoader"
                raise ConfigError(f"the place is in the DataLoader's workers; {remedy}")
        return latest.state() if latest else page.next

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass finish the epoch saved in `state`. That pass may be empty."""
        self._loader.replace().load_state_dict(state)
        if "epoch" not in state:
            raise ConfigError("this is not what a data set's `state_dict` returns")
        start = {key: state[key] for key in ("place", "step", "layout") if key in state}
        start["epoch"] = int(state["epoch"])
        if self._latest:
            self._latest.is_set_aside = True
        if get_worker_info():
            self._given = start
            return
        with self._ledger.page() as page:
            page.choose(start)

    def __getstate__(self) -> dict[str, Any]:
        require_of_callers(_TRAINERS)
        _before_worker()
        parents = {
            "_parents_group": _ranks.in_group(),
            "_parents_wrapper": _ranks.accelerate_wrapper(),
        }
        return vars(self) | parents | {"_latest": None}


def _before_worker() -> None:
    """On one of several ranks, has a `DataLoader` tell its `Dataset` which passes are looks."""
    iterator = _workers.starting_iterator()
    dataset = getattr(iterator, "_dataset", None)
    if isinstance(dataset, Dataset):
        _, ranks = _ranks.in_group() or _ranks.in_environment()
        dataset._parent_counts_batches = ranks > 1
        if ranks > 1:
            _workers.on_second_batch(iterator, dataset._ledger.end_look)


# A worker gets its data set by a fork, or else by pickling.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_worker)


class _Place(NamedTuple):
    """Where a pass runs. `wrapper` is set if Accelerate divides the batches among the ranks."""

    rank: int
    ranks: int
    worker: int
    workers: int
    wrapper: str | None


class _Pass:
    """The batches of `share` that follow `start`. Workers take them in turn."""

    def __init__(
        self,
        dataset: Dataset,
        share: Loader,
        steps: int | None,
        start: Start,
        place: _Place,
        on_second_batch: Callable[[], None] | None,
    ) -> None:
        self._dataset = weakref.ref(dataset)
        self.process, self._start, self._place = os.getpid(), start, place
        self._on_second_batch, self._has_ended = on_second_batch, False
        # Whether another start was chosen after this pass gave its latest batch.
        self.is_set_aside = False
        self._layout = (
            f"batches of {share.batch_size}, {place.ranks} ranks, {place.workers} workers"
        )
        if (layout := start.get("layout", self._layout)) != self._layout:
            raise ConfigError(f"the state was saved with {layout}, not {self._layout}")
        # Steps count from the start's place.
        self._step = self._first_step = start.get("step", place.worker)
        self._loader = share.epoch(start["epoch"])
        self._batches = self._read(steps)

    def _read(self, steps: int | None) -> Iterator[Batch]:
        loader, first, stride = self._loader, self._first_step, self._place.workers
        loader.load_state_dict(self._start)
        if stride == 1 or self._start["place"]:
            batches = iter(loader)
            if batches.progress.batches or (first, stride) == (0, 1):
                stop = None if steps is None else max(steps - batches.progress.batches, 0)
                return itertools.islice(batches, first, stop, stride)
        numbers = range(first, len(loader) if steps is None else steps, stride)
        return map(loader.__getitem__, numbers)

    def __iter__(self) -> _Pass:
        return self

    def __next__(self) -> dict[str, Any]:
        if self._on_second_batch and self._step > self._first_step:
            self._on_second_batch()
            self._on_second_batch = None
        if (batch := next(self._batches, None)) is None:
            self._has_ended = True
            raise StopIteration
        self._step, self.is_set_aside = self._step + self._place.workers, False
        # The state is that of the pass that goes on, and not of a look beside it.
        if (dataset := self._dataset()) is not None:
            dataset._latest = self
        if self._place.wrapper:
            _ranks.check_dispatch(batch)
        return {n: a if a.dtype.kind == "S" else torch.from_numpy(a) for n, a in batch.items()}

    def state(self) -> dict[str, Any]:
        place, step = self._place, self._step
        if place.workers == 1 and not place.wrapper and "step" not in self._start:
            return {"epoch": self._start["epoch"]} | self._loader.state_dict()
        if place.wrapper and place.workers > 1:
            raise ConfigError("Accelerate cannot save the place of workers; use num_workers=0")
        if place.wrapper and not self._has_ended:
            # Accelerate asks when it has fetched a part of its next step.
            step -= step % place.ranks
        return self._start | {"place": self._first_place, "step": step, "layout": self._layout}

    @cached_property
    def _first_place(self) -> str:
        """The loader's state at the start, which knows the files and the settings."""
        loader = self._loader.replace()
        loader.load_state_dict(self._start)
        iter(loader)
        return str(loader.state_dict()["place"])
