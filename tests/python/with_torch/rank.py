"""One rank of the example's training loop, which logs its steps: FILES FOLDER RUN DIES_AT.

The model's first input is the record's id over 64. Rank 1 is killed before its step DIES_AT.
"""

import os
import signal
import sys
from pathlib import Path

import feedline
import torch
import train_torch

files, folder, run, dies_at = sys.argv[1], Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])
torch.distributed.init_process_group("gloo")
rank = torch.distributed.get_rank()


class Logged(torch.nn.Linear):
    steps = 0

    def forward(self, x):
        self.steps += 1
        if (rank, self.steps) == (1, dies_at):
            os.kill(os.getpid(), signal.SIGKILL)
        with open(folder / f"{run}-{rank}.log", "a") as log:
            print(*(x[:, 0] * 64).int().tolist(), file=log)
        return super().forward(x)


train_torch.SAVE_EVERY = 3
model = Logged(2, 2)
loader = feedline.Loader(files, 4, features=["x:float32[2]", "label:int64"], shuffle="all", seed=7)
train_torch.train(model, loader, 1, folder / "checkpoint.pt")
(folder / f"{run}-{rank}.weights").write_text(str(model.weight.tolist()))
torch.distributed.barrier()
torch.distributed.destroy_process_group()
