"""The adapter for PyTorch."""

import io
import warnings

import feedline
import pytest
import torch
from torch.utils.data import DataLoader

from support import blocks, ids, run_examples


def test_from_numpy_shares_a_batchs_memory_without_a_warning(files):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for array in feedline.Loader(files, 8, remainder="pad")[0].values():
            assert torch.from_numpy(array).data_ptr() == array.ctypes.data


@pytest.mark.parametrize(
    "workers",
    [
        {},
        {"num_workers": 2, "multiprocessing_context": "fork"},
        {"num_workers": 2, "multiprocessing_context": "spawn", "persistent_workers": True},
    ],
)
def test_each_pass_has_every_record_once_in_a_new_order(files, workers):
    dataset = feedline.torch.Dataset(feedline.Loader(files, 8, shuffle="all"))
    batches = DataLoader(dataset, batch_size=None, **workers)
    first, second = ids(batches), ids(batches)
    assert sorted(first) == sorted(second) == list(range(100)) and first != second
    dataset.set_epoch(1)
    assert ids(batches) == second and dataset.epoch == 2


@pytest.mark.parametrize("shuffle", ["all", 10])
def test_ranks_and_their_workers_get_disjoint_shares_of_as_many_steps(files, monkeypatch, shuffle):
    shares = []
    for rank in range(2):
        monkeypatch.setenv("RANK", str(rank))
        monkeypatch.setenv("WORLD_SIZE", "2")
        dataset = feedline.torch.Dataset(feedline.Loader(files, 8, shuffle=shuffle))
        shares.append(list(DataLoader(dataset, batch_size=None, num_workers=2)))
    assert len(shares[0]) == len(shares[1])
    real = [{"id": batch["id"][batch[".mask"]]} for share in shares for batch in share]
    assert sorted(ids(real)) == list(range(100))


def test_a_checkpoint_resumes_within_a_later_epoch(files):
    loader = feedline.Loader(files, 8, shuffle="all", epochs=3)
    dataset, resumed, file = (*(feedline.torch.Dataset(loader) for _ in range(2)), io.BytesIO())
    before, batches = ids(dataset), iter(dataset)
    before += ids([next(batches)])
    torch.save(dataset.state_dict(), file)

    resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    resumed.set_epoch(1)
    assert before + ids(resumed) + ids(resumed) == ids(loader)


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
