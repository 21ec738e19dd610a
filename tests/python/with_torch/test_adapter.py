"""The adapter for PyTorch."""

import copy
import gc
import gzip
import io
import itertools
import multiprocessing
import time
import warnings
from pathlib import Path

import feedline
import pytest
import torch
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from support import blocks, ids, numbered_files, run_examples

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:'set_vital'")


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    """PyTorch waits this long, and by default 5 s, for each worker that does not end when told."""
    monkeypatch.setattr(torch.utils.data._utils, "MP_STATUS_CHECK_INTERVAL", 0.2)
    yield
    if multiprocessing.active_children():
        gc.collect()


def steps(batches):
    return [ids([batch]) for batch in batches]


def with_workers(dataset, workers, persistent=False, kind=DataLoader, **options):
    options |= {"num_workers": workers, "persistent_workers": persistent}
    return kind(dataset, batch_size=None, **options)


def as_rank(monkeypatch, rank, ranks):
    monkeypatch.setenv("RANK", str(rank))
    monkeypatch.setenv("WORLD_SIZE", str(ranks))


def test_from_numpy_shares_a_batchs_memory_without_a_warning(files):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for array in feedline.Loader(files, 8, remainder="pad")[0].values():
            assert torch.from_numpy(array).data_ptr() == array.ctypes.data


@pytest.mark.parametrize(
    ("workers", "persistent"), [(0, False), *itertools.product(range(1, 5), [False, True])]
)
@pytest.mark.parametrize("shuffle", ["all", 20])
def test_any_workers_give_the_loaders_batches_also_after_a_pass_is_left(
    files, shuffle, workers, persistent
):
    loader = feedline.Loader(files, 8, shuffle=shuffle)
    dataset = feedline.torch.Dataset(loader)
    batches = with_workers(dataset, workers, persistent)
    assert sorted(ids(loader)) == list(range(100)) and len(batches) == 13
    assert steps(batches) == steps(loader)
    next(iter(batches))
    assert steps(batches) == steps(loader.epoch(2)) and dataset.epoch == 3
    dataset.set_epoch(1)
    assert steps(batches) == steps(loader.epoch(1))


@pytest.mark.parametrize("kind", [DataLoader, StatefulDataLoader])
@pytest.mark.parametrize(("workers", "persistent"), [(0, False), (1, False), (3, False), (2, True)])
def test_a_rank_stays_in_its_epoch_after_a_look_but_not_after_two_batches(
    files, monkeypatch, kind, workers, persistent
):
    as_rank(monkeypatch, 1, 3)
    loader = feedline.Loader(files, 8, shuffle="all")
    share = loader.replace(shard=(1, 3), remainder="deal")
    batches = with_workers(feedline.torch.Dataset(loader), workers, persistent, kind)
    # Workers read all five batches of an epoch ahead, however few are taken.
    for epoch, count in [(0, 1), (0, None), (1, None), (2, 2), (3, 1), (3, 1), (4, None)]:
        assert steps(itertools.islice(batches, count)) == steps(share.epoch(epoch))[:count]
    del batches
    assert not multiprocessing.active_children() or kind is StatefulDataLoader


def test_an_old_torchdata_is_refused_only_where_it_is_used(files, monkeypatch):
    monkeypatch.setattr("torchdata.__version__", "0.7.1+cpu")
    dataset = feedline.torch.Dataset(feedline.Loader(files, 8))
    assert len(ids(with_workers(dataset, 0))) == 100
    for workers in (0, 1):
        with pytest.raises(ImportError, match="torchdata 0.8 or later, and this is 0.7.1"):
            next(iter(with_workers(dataset, workers, kind=StatefulDataLoader)))


def test_spawned_workers_know_the_group_and_read_compressed_files(files):
    from torch.testing._internal.distributed.fake_pg import FakeStore

    for path in Path(files).parent.glob("part-*"):
        path.write_bytes(gzip.compress(path.read_bytes()))
    loader = feedline.Loader(files, 8, shuffle=20)
    share = loader.replace(shard=(1, 3), remainder="deal")
    batches = with_workers(feedline.torch.Dataset(loader), 2, True, multiprocessing_context="spawn")
    torch.distributed.init_process_group("fake", rank=1, world_size=3, store=FakeStore())
    try:
        next(iter(batches))
        assert [steps(batches), steps(batches)] == [steps(share), steps(share.epoch(1))]
    finally:
        torch.distributed.destroy_process_group()


def test_a_worker_that_misses_a_pass_is_in_step_for_the_next_though_seeds_repeat(files):
    loader, delays = feedline.Loader(files, 8, shuffle="all"), [0, 60]
    dataset = feedline.torch.Dataset(loader)
    batches = with_workers(dataset, 2, worker_init_fn=lambda worker: time.sleep(delays[worker]))
    torch.manual_seed(0)
    next(iter(batches))
    for epoch, delays[:] in [(1, [0.2, 0]), (2, [0, 0.2])]:
        torch.manual_seed(0)
        assert steps(batches) == steps(loader.epoch(epoch))


@pytest.mark.parametrize("shuffle", ["all", 10, None])
def test_ranks_get_real_rows_in_as_many_steps(tmp_path, monkeypatch, shuffle):
    loader = feedline.Loader(numbered_files(tmp_path, [60, 3, 4]), 8, shuffle=shuffle)
    shares = []
    for rank in range(8):
        as_rank(monkeypatch, rank, 8)
        dataset = feedline.torch.Dataset(loader)
        shares += list(dataset)
        assert len(shares) == len(dataset) * (rank + 1) == 2 * (rank + 1)
    assert sorted(ids(shares)) == list(range(67))
    assert all(len(batch["id"]) > 1 and batch[".mask"].all() for batch in shares)

    assert len(ids(feedline.torch.Dataset(loader.replace(shard=(0, 1))))) == 67
    assert len(ids(feedline.torch.Dataset(loader.replace(remainder="pad")))) == 16
    with pytest.raises(feedline.ConfigError, match="each of 8 workers.*`remainder`"):
        list(feedline.torch.Dataset(loader.replace(batch_size=1)))


@pytest.mark.parametrize(("workers", "persistent"), [(0, False), (1, False), (3, False), (2, True)])
@pytest.mark.parametrize("shuffle", ["all", 20])
def test_a_stateful_data_loader_resumes_again_and_again(files, shuffle, workers, persistent):
    loader = feedline.Loader(files, 8, shuffle=shuffle, epochs=3)
    seen, state = [], {}
    # None runs to the end of the epoch, which has 13 steps.
    for counts in [[0], [4], [1], [None, 13], [None], [5], [None]]:
        dataset = feedline.torch.Dataset(loader)
        batches = with_workers(dataset, workers, persistent, StatefulDataLoader)
        batches.load_state_dict(state)
        for count in counts:
            seen += steps(itertools.islice(batches, count))
        state = copy.deepcopy(batches.state_dict())
    assert seen == steps(loader)


@pytest.mark.parametrize(("other", "cause"), [({"seed": 1}, "seed"), ({"batch_size": 4}, "of 8")])
def test_the_state_of_workers_is_refused_by_another_loader(files, other, cause):
    loader = feedline.Loader(files, 8, shuffle="all")
    first, second = (
        with_workers(feedline.torch.Dataset(it), 2, kind=StatefulDataLoader)
        for it in (loader, loader.replace(**other))
    )
    next(iter(first))
    second.load_state_dict(first.state_dict())
    with pytest.raises(feedline.ConfigError, match=cause):
        iter(second)


def test_a_state_reaches_workers_that_are_running_and_other_ranks(files, monkeypatch):
    loader = feedline.Loader(files, 8, shuffle="all")
    saved, dataset = feedline.torch.Dataset(loader), feedline.torch.Dataset(loader)
    before = steps(itertools.islice(saved, 5))
    batches = with_workers(dataset, 3, persistent=True)
    next(iter(batches))
    dataset.load_state_dict(saved.state_dict())
    assert before + steps(batches) == steps(loader) and ids(batches) == ids(loader.epoch(1))

    rest = []
    for rank in range(3):
        as_rank(monkeypatch, rank, 3)
        dataset.load_state_dict(saved.state_dict())
        rest += ids(dataset)
    assert sorted(rest) == sorted(ids(loader)[40:])


def test_a_copy_counts_its_own_epochs_from_where_it_was_made(files):
    dataset = feedline.torch.Dataset(feedline.Loader(files, 8, shuffle="all"))
    next(iter(with_workers(dataset, 1)))
    other = copy.deepcopy(dataset)
    assert ids(other) == ids(dataset) and other.epoch == dataset.epoch == 2


def test_a_checkpoint_resumes_within_a_later_epoch(files):
    loader = feedline.Loader(files, 8, shuffle="all", epochs=3)
    dataset, resumed, file = (*(feedline.torch.Dataset(loader) for _ in range(2)), io.BytesIO())
    before, batches = ids(dataset), iter(dataset)
    before += ids([next(batches)])
    torch.save(dataset.state_dict(), file)

    resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    resumed.set_epoch(1)
    assert before + ids(resumed) + ids(resumed) == ids(loader)


def test_a_look_during_a_pass_is_not_what_is_saved(files):
    loader = feedline.Loader(files, 10, shuffle="all")
    first, resumed = feedline.torch.Dataset(loader), feedline.torch.Dataset(loader)
    running = iter(first)
    next(running), next(iter(first)), next(running)
    resumed.load_state_dict(first.state_dict())
    assert steps(resumed) == steps(loader.epoch(0))[2:]


def test_accelerate_keeps_a_resumed_epoch_and_goes_on_from_it(files):
    from accelerate import Accelerator

    loader = feedline.Loader(files, 10, shuffle="all")
    first = feedline.torch.Dataset(loader.replace(first_epoch=3))
    resumed = feedline.torch.Dataset(loader)
    next(iter(first))
    resumed.load_state_dict(first.state_dict())
    prepared = Accelerator(cpu=True).prepare(DataLoader(resumed, batch_size=None))
    assert steps(prepared) == steps(loader.epoch(3))[1:]
    assert steps(prepared) == steps(loader.epoch(4))
    prepared.set_epoch(9)
    assert steps(prepared) == steps(loader.epoch(9))


@pytest.mark.filterwarnings("ignore:::lightning")
def test_lightning_goes_on_to_the_next_order_in_the_manuals_way(files, tmp_path):
    import lightning

    loader, seen = feedline.Loader(files, 10, shuffle="all"), []

    class Module(lightning.LightningModule):
        def configure_optimizers(self):
            return torch.optim.SGD([torch.zeros(1, requires_grad=True)])

        def training_step(self, batch, _):
            seen.append(ids([batch]))

        def train_dataloader(self):
            epoch = self.trainer.fit_loop.epoch_progress.current.processed
            return with_workers(feedline.torch.Dataset(loader.replace(first_epoch=epoch)), 0)

    keys = {"logger": False, "enable_progress_bar": False, "default_root_dir": tmp_path}
    lightning.Trainer(max_epochs=2, **keys).fit(Module())
    lightning.Trainer(max_epochs=3, **keys).fit(Module(), ckpt_path=next(tmp_path.rglob("*.ckpt")))
    assert seen == [step for epoch in range(3) for step in steps(loader.epoch(epoch))]


def test_a_place_that_is_in_the_workers_is_not_made_up(files):
    dataset = feedline.torch.Dataset(feedline.Loader(files, 8))
    next(iter(DataLoader(dataset, batch_size=None, num_workers=1)))
    with pytest.raises(feedline.ConfigError, match="num_workers=0"):
        dataset.state_dict()


def test_the_docstrings_examples_run(beside_watch):
    run_examples(feedline.torch)


def test_the_manuals_snippet_runs(watch):
    (snippet,) = (code for code in blocks("docs/python.md", "python") if "feedline.torch" in code)
    rows = []
    exec(snippet, {"feedline": feedline, "data": watch, "step": lambda x, _: rows.append(len(x))})
    assert sum(rows) == 30 * 189
