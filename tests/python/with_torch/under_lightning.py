"""Lightning on two ranks, by fork and then by running this script again: FILES OUT.

Each step adds a line to OUT/RANK.log, with the launcher, the stage, the epoch and the ids.
"""

import json
import os
import sys
from pathlib import Path
from unittest import mock

import feedline
import lightning
import pytest
import torch
from torch.utils.data import DataLoader

files, out = sys.argv[1:]
quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar"], False)


class Noting(lightning.LightningModule):
    def __init__(self, launcher):
        super().__init__()
        self.launcher, self.layer = launcher, torch.nn.Linear(2, 1)

    def note(self, batch):
        stage = f"{self.trainer.state.fn.value} {self.trainer.state.stage.value}"
        step = [self.launcher, stage, self.current_epoch, batch["id"].reshape(-1).tolist()]
        with Path(out, f"{self.global_rank}.log").open("a") as log:
            print(json.dumps(step), file=log)
        return self.layer(batch["x"]).mean()

    def training_step(self, batch, _):
        return self.note(batch)

    def validation_step(self, batch, _):
        self.note(batch)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def batches(shuffle, **workers):
    dataset = feedline.torch.Dataset(feedline.Loader(files, 8, shuffle=shuffle))
    return DataLoader(dataset, batch_size=None, **workers)


def run(launcher, **workers):
    train, validation = batches("all", **workers), batches(None, num_workers=4)
    # A look at a batch to size the model, before there are ranks.
    next(iter(train))
    trainer = lightning.Trainer(
        accelerator="cpu", devices=2, strategy=launcher, max_epochs=2, default_root_dir=out, **quiet
    )
    model = Noting(launcher)
    trainer.fit(model, train, validation)
    trainer.validate(model, validation, verbose=False)


if "LOCAL_RANK" not in os.environ:
    with mock.patch("lightning.__version__", "1.9.5"), pytest.raises(ImportError, match="ning 2.0"):
        lightning.Trainer(accelerator="cpu", **quiet).validate(Noting("none"), batches(None))
    run("ddp_fork")
run("ddp", num_workers=2, persistent_workers=True)
torch.distributed.barrier()
torch.distributed.destroy_process_group()
