"""One rank of PyTorch and of Accelerate, which notes what it gets: FILES ODD_FILES OUT."""

import json
import sys
from pathlib import Path

import feedline
import pytest
import torch
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader

files, odd_files, out = sys.argv[1:]


def batches(pattern, workers=0, **settings):
    loader = feedline.Loader(pattern, 8, **{"shuffle": "all"} | settings)
    return DataLoader(feedline.torch.Dataset(loader), batch_size=None, num_workers=workers)


def steps(loader):
    return [batch["id"].reshape(-1).tolist() for batch in loader]


def two_epochs(loader):
    epochs = [steps(loader), steps(loader)]
    assert [len(epoch) for epoch in epochs] == [len(loader)] * 2
    return epochs


early, early_workers = batches(odd_files), batches(odd_files, 2)
accelerator = Accelerator(cpu=True)
rank = torch.distributed.get_rank()
if rank == 0:
    next(iter(early))
    next(iter(early_workers))
seen = {
    "after a look by one rank": two_epochs(early),
    "after a look by one rank, through workers": two_epochs(early_workers),
    "with workers": two_epochs(batches(odd_files, 3)),
    "with a buffer": two_epochs(batches(odd_files, 2, shuffle=20)),
    "prepared": two_epochs(accelerator.prepare(batches(files))),
    "prepared, with workers": two_epochs(accelerator.prepare(batches(files, 2))),
    "prepared, dropping": two_epochs(accelerator.prepare(batches(odd_files, remainder="drop"))),
}
try:
    steps(accelerator.prepare(batches(odd_files)))
except feedline.ConfigError as error:
    seen["refusal"] = str(error)

# Only rank 0 reads for a prepared loader, so the refusal comes there, before any rank is sent rows.
for layout, array in [("ragged", "id.row_splits"), ("sparse", "id.dense_shape")]:
    uneven = accelerator.prepare(batches(files, features=f"id:int64:{layout}"))
    if rank == 0:
        with pytest.raises(feedline.ConfigError, match=f"cannot divide the array '{array}'"):
            next(iter(uneven))

stateful = DataLoaderConfiguration(use_stateful_dataloader=True)
accelerator = Accelerator(cpu=True, dataloader_config=stateful)
first, resumed = accelerator.prepare(batches(files), batches(files))
running = iter(first)
before = steps([next(running), next(running)])
resumed.load_state_dict(first.state_dict())
seen["prepared, resumed"] = [before + steps(resumed)]

Path(out, f"{rank}.json").write_text(json.dumps(seen))
torch.distributed.barrier()
torch.distributed.destroy_process_group()
