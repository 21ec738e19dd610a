"""Which share of an epoch a PyTorch process reads."""

from __future__ import annotations

import os

import torch

from ._errors import ConfigError
from ._frameworks import calls_in
from ._loader import Loader
from ._types import Batch

_UNPREPARED = "leave the DataLoader out of `prepare`, since it takes its rank's share by itself"


def in_group() -> list[int] | None:
    """This process's rank and the number of ranks, if it has joined a process group."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return [torch.distributed.get_rank(), torch.distributed.get_world_size()]
    return None


def in_environment() -> list[int]:
    """The same from `torchrun`, which says so before there is a group."""
    if "RANK" not in os.environ:
        return [0, 1]
    return [int(os.environ["RANK"]), int(os.environ.get("WORLD_SIZE", 1))]


def accelerate_wrapper() -> str | None:
    """The name of Accelerate's class that is dividing our batches among the ranks, if one is."""
    for frame in calls_in("accelerate.data_loader"):
        name = type(frame.f_locals.get("self")).__name__
        if name in ("DataLoaderDispatcher", "IterableDatasetShard"):
            return name
    return None


def share(loader: Loader, rank: int, ranks: int) -> Loader:
    """What one of `ranks` reads of `loader`, in as many steps as the others."""
    shard = loader.shard or (rank, ranks)
    must_deal = ranks > 1 and shard[1] > 1 and loader.remainder == "keep"
    return loader.replace(shard=shard, remainder="deal" if must_deal else loader.remainder)


def steps_to_dispatch(loader: Loader, ranks: int, wrapper: str) -> int:
    """How many of all batches rank 0 gives to Accelerate, which deals their rows to the `ranks`.

    Accelerate fills up its last step with repeats, which `shard=(0, 1)` accepts.
    """
    steps = loader.steps_per_epoch
    if loader.shard == (0, 1):
        return steps
    if loader.shard or wrapper != "DataLoaderDispatcher":
        raise ConfigError(f"Accelerate would divide a rank's share once more; {_UNPREPARED}")
    if loader.remainder == "drop":
        return steps - steps % ranks
    records = loader.replace(batch_size=1, remainder="keep").steps_per_epoch
    rows = steps * loader.batch_size if loader.remainder == "pad" else records
    if rows % ranks:
        raise ConfigError(
            f"Accelerate would repeat some of the {records} records to divide them among {ranks} "
            f'ranks; {_UNPREPARED}, or set remainder="drop"'
        )
    return steps


def check_dispatch(batch: Batch) -> None:
    """Accelerate cuts every array into equal parts, which is right only if it has one per row."""
    for name in batch:
        if name.endswith((".row_splits", ".dense_shape")):
            raise ConfigError(f"Accelerate cannot divide the array {name!r}; {_UNPREPARED}")
