"""The adapter for Keras."""

import gzip
import pickle
from pathlib import Path

import feedline
import numpy as np
import pytest

from support import ids, run_examples


def constant_model():
    import keras

    x = keras.Input([2])
    model = keras.Model(x, keras.layers.Lambda(lambda x: x[:, :1] * 64)(x))
    model.compile("sgd", "mse")
    return model


def steps(batches):
    return [ids([batch]) for batch in batches]


def fitted(data, **options):
    """The ids of each step of `fit`."""
    import keras
    import tensorflow as tf

    seen = []

    def loss(_, outputs):
        tf.numpy_function(lambda ids: seen.append(ids[:, 0].astype(int).tolist()), [outputs], [])
        return keras.ops.mean(outputs, axis=1)

    model = constant_model()
    model.compile("sgd", loss, steps_per_execution=options.pop("at_once", 1))
    with pytest.warns(UserWarning, match="trainable weights|ran out of data"):
        model.fit(data, verbose=0, **options)
    return seen


@pytest.mark.parametrize("shuffle", ["all", 30])
@pytest.mark.parametrize(
    ("workers", "options", "epochs"),
    [
        ({}, {"epochs": 2, "shuffle": False}, [0, 1]),
        ({}, {"epochs": 4, "initial_epoch": 2, "class_weight": {0: 1, 1: 3}}, [2, 3]),
        ({}, {"epochs": 10, "steps_per_epoch": 2}, [0, 5]),
        ({}, {"epochs": 6, "steps_per_epoch": 4}, [0, 3]),
        ({}, {"epochs": 6, "steps_per_epoch": 3, "at_once": 2}, [0, 3]),
        ({}, {"epochs": 5, "steps_per_epoch": 5, "initial_epoch": 1}, [1, 3]),
        ({"workers": 3}, {"epochs": 2, "steps_per_epoch": 10}, [0, 1]),
        ({"workers": 2, "use_multiprocessing": True}, {"epochs": 2}, [0, 1]),
    ],
)
def test_each_pass_of_fit_has_the_batches_of_one_epoch(files, shuffle, workers, options, epochs):
    loader = feedline.Loader(files, 11, shuffle=shuffle, seed=5)
    seen = fitted(feedline.keras.Dataset(loader, **workers), **options)
    expected = [steps(loader.epoch(epoch)) for epoch in epochs]
    arrange = sorted if options.get("shuffle", True) else list
    assert [arrange(seen[:10]), arrange(seen[10:])] == list(map(arrange, expected))
    assert sorted(sum(seen[10:], [])) == list(range(100))


def test_another_fit_has_another_order_and_validation_disturbs_no_pass(files):
    loader = feedline.Loader(files, 10, shuffle="all")
    data = feedline.keras.Dataset(loader)
    assert fitted(data, steps_per_epoch=5, shuffle=False) == steps(loader)[:5]
    seen = fitted(data, epochs=2, steps_per_epoch=5, shuffle=False, validation_data=data)
    second = steps(loader.epoch(1))
    assert seen == second[:5] + second + second[5:] + second


@pytest.mark.parametrize("shuffle", ["all", 30])
def test_an_index_is_the_same_batch_for_any_copy_in_any_order(files, shuffle):
    loader = feedline.Loader(files, 16, shuffle=shuffle)
    data, expected = feedline.keras.Dataset(loader, y="id"), steps(loader)
    for asked in (data, pickle.loads(pickle.dumps(data))):
        for index in (4, 0, -1, 4, 2):
            assert asked[index][1].reshape(-1).tolist() == expected[index]


@pytest.mark.parametrize("workers", [{}, {"workers": 2, "use_multiprocessing": True}])
def test_predict_keeps_the_order_of_the_records(files, workers):
    data = feedline.keras.Dataset(feedline.Loader(files, 16, interleave=1), **workers)
    assert constant_model().predict(data, verbose=0)[:, 0].tolist() == list(range(100))


def test_blank_rows_are_in_no_metric(files):
    data = feedline.keras.Dataset(feedline.Loader(files, 64, remainder="pad"), y="label")
    model = constant_model()
    model.compile("sgd", "mse", metrics=["mae"])
    error = np.mean([abs(n - n % 2) for n in range(100)])
    assert model.evaluate(data, verbose=0)[1] == pytest.approx(error)


def test_what_keras_cannot_do_rightly_stops_and_says_what_to_set(files, monkeypatch):
    model = constant_model()
    with pytest.raises(feedline.ConfigError, match="set workers=1"):
        data = feedline.keras.Dataset(feedline.Loader(files, 10), workers=2)
        model.fit(data, steps_per_epoch=5, verbose=0)
    monkeypatch.setattr("keras.__version__", "3.15.1")
    with pytest.raises(feedline.ConfigError, match=r"before 3\.16"):
        model.fit(feedline.keras.Dataset(feedline.Loader(files, 10), workers=2), verbose=0)

    for path in Path(files).parent.glob("part-*"):
        path.write_bytes(gzip.compress(path.read_bytes()))
    loader = feedline.Loader(files, 10, shuffle=30)
    with pytest.raises(feedline.ConfigError, match="shuffle=False"):
        model.fit(feedline.keras.Dataset(loader), verbose=0)
    assert fitted(feedline.keras.Dataset(loader), shuffle=False) == steps(loader)


def test_an_older_keras_is_refused():
    from feedline._frameworks import require

    old = type("keras", (), {"__version__": "3.3.3"})
    require(old, "3.3")
    with pytest.raises(ImportError, match="keras 3.10 or later, and this is 3.3.3"):
        require(old, "3.10")


def test_a_missing_array_is_named(files):
    with pytest.raises(feedline.ConfigError, match="no array 'image' among"):
        feedline.keras.Dataset(feedline.Loader(files, 4), x="image")[0]


def test_the_docstrings_examples_run(beside_watch):
    run_examples(feedline.keras)
