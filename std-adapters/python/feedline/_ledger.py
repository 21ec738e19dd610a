"""Which epoch comes next, as a training process and its `DataLoader` workers agree on it.

A `DataLoader` with workers never tells the data set in the training process that a pass begins.
So the first worker to arrive writes down the pass's epoch, and the others look it up.
"""

from __future__ import annotations

import json
import multiprocessing
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import torch
from filelock import FileLock

# Where a pass starts: its "epoch", and the loader's "place" in that, or None.
Start: TypeAlias = dict[str, Any]

# A worker may lag this many passes behind the others.
_PASSES_KEPT = 64


@dataclass
class Page:
    """What is known about one training process."""

    # The last start that the user chose, and that of the next pass.
    chosen: Start
    next: Start
    # The number of ranks in the passes since that choice, if there were any.
    ranks: int | None = None
    # The process's rank and the number of ranks, for workers that are older than its group.
    group: list[int] | None = None
    # The start of each recent pass of workers, by the pass's name.
    passes: dict[str, Start] = field(default_factory=dict)
    is_in_workers: bool = False
    # Whether a pass has begun at `next`, and has not used it up.
    was_looked_at: bool = False

    def choose(self, start: Start) -> None:
        self.chosen = self.next = start
        self.ranks, self.is_in_workers, self.was_looked_at = None, False, False

    def begin(self, ranks: int) -> Start:
        """Where a new pass starts."""
        # Passes from before there were ranks do not count, since not every rank made them.
        if ranks > 1 and self.ranks not in (None, ranks):
            self.choose(self.chosen)
        self.ranks = ranks
        return self.next

    def use_up(self, start: Start) -> None:
        self.next, self.was_looked_at = {"epoch": start["epoch"] + 1, "place": None}, False

    def look_or_use_up(self, start: Start, ranks: int) -> None:
        """One of several ranks may look at a batch by itself, and must stay in the others' epoch.

        So their first pass at `start` uses it up only with its second batch.
        """
        if ranks > 1 and not start["place"] and not self.was_looked_at:
            self.was_looked_at = True
        else:
            self.use_up(start)

    def begin_in_worker(self, name: str, ranks: int, given: Start | None, may_look: bool) -> Start:
        """Where the pass of this `name` starts, unless the worker was `given` a start."""
        if name not in self.passes:
            start = self.begin(ranks)
            if may_look and not given:
                self.look_or_use_up(start, ranks)
            else:
                self.use_up(given or start)
            self.passes = dict([*self.passes.items(), (name, start)][-_PASSES_KEPT:])
            self.is_in_workers = True
        return given or self.passes[name]


class _Forks(threading.local):
    count = 0

    def add(self) -> None:
        self.count += 1


_forks = _Forks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: _forks.add())


class Ledger:
    """A `Page` for each training process, in a temporary folder."""

    def __init__(self, start: Start) -> None:
        # A process that has no page yet starts from the last that it, or its parent, saw.
        self._last_seen = json.dumps(asdict(Page(start, start)))
        self._pickles, self._unpickled_in, self._passes_in_worker = 0, 0, 0
        self._make_folder()

    def _make_folder(self) -> None:
        self._folder, self._owner = Path(tempfile.mkdtemp(prefix="feedline-")), os.getpid()
        weakref.finalize(self, _remove, self._folder, self._owner)

    @contextmanager
    def page(self) -> Iterator[Page]:
        """The page of this process, or of the one that it works for, locked and open to changes."""
        parent = torch.utils.data.get_worker_info() and multiprocessing.parent_process()
        path = self._folder / str(parent.pid if parent else os.getpid())
        # The folder's owner may have gone, or be on another machine.
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            page = Page(**json.loads(path.read_text() if path.exists() else self._last_seen))
            yield page
            self._last_seen = json.dumps(asdict(page))
            # A worker can be killed at any time.
            path.with_suffix(".draft").write_text(self._last_seen)
            path.with_suffix(".draft").replace(path)

    def end_look(self) -> None:
        """Call it when a pass gives its second batch."""
        with self.page() as page:
            if page.was_looked_at:
                page.use_up(page.next)

    def name_pass(self, worker: int, seed: int) -> str:
        """A name for the pass that a worker begins, which only that pass's workers share.

        Their seeds count up from one number, but programs that set seeds repeat it. They are also
        made one after another, so each knows how many copies were made before the first.
        """
        copies = self._pickles if self._unpickled_in == os.getpid() else _forks.count
        self._passes_in_worker += 1
        return f"{seed - worker} {copies - worker} {self._passes_in_worker}"

    @property
    def is_later_pass(self) -> bool:
        """Whether this is a persistent worker that has begun more than one pass."""
        return self._passes_in_worker > 1

    def __getstate__(self) -> dict[str, Any]:
        with self.page():
            self._pickles += 1
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _unpickled_in=os.getpid())
        # A copy within one process counts its own epochs.
        if (self._folder / str(os.getpid())).exists():
            self._make_folder()


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
