"""Recipes as dicts, logs from memory and in Parquet, folds and groups. CSV is the yardstick."""

import decimal
import shutil
import subprocess
import sys
import tomllib

import feedline
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.model_selection import GroupKFold

from support import WATCH


def readings(rows=600):
    """Three subjects, with a gap in time, a bad row, and rows of another sensor."""
    rng, row = np.random.default_rng(1), np.arange(rows)
    table = pd.DataFrame(
        {
            "t": (row + 50 * (row > 130)) / 50,
            "x": rng.normal(size=rows),
            "y (g)": rng.integers(-900, 900, rows),
            "kind": np.array(["sit", "walk"])[row // 50 % 2],
            "who": row // 200 + 7,
            "sensor": "acc",
        }
    )
    table.loc[333, "x"] = np.nan
    return pd.concat([table, table.iloc[::40].assign(sensor="gyro")]).sort_index(kind="stable")


def recipe(**keys):
    timed = {"rate_hz": 50, "time": "t", "time_unit": "s", "where": {"sensor": "acc"}}
    return {
        "input": {"channels": ["x", "y"], "label": "kind", "bad_rows": "skip", **timed, **keys},
        "window": {"size": 20, "hop": 10},
        "split": {"by": "who", "test": [9]},
    }


def records(data):
    """Every window with its label and its row."""
    features = ["x:float32[20,2]", "label:int64", "row:int64"]
    whole = (
        next(iter(data.batches(s, 999, shuffle=None, features=features))) for s in data.windows
    )
    return [{name: values.tolist() for name, values in batch.items()} for batch in whole]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def built(*arguments, **keywords):
    with pytest.warns(feedline.DataWarning, match="`x` has no value"):
        return feedline.build(*arguments, **keywords)


@pytest.fixture
def from_csv(here):
    readings().to_csv("log.csv", index=False)
    return records(built(recipe(files=["log.csv"]), "csv"))


@pytest.mark.parametrize("keys", [{}, {"resample": "linear", "rate_hz": 40}])
def test_csv_parquet_and_memory_give_the_same_windows(here, keys):
    table = readings()
    table.to_csv("log.csv", index=False)
    table.to_parquet("pandas.parquet", row_group_size=77)
    pl.from_pandas(table).write_parquet("polars.parquet")
    expected = records(built(recipe(files=["log.csv"], **keys), "csv"))
    assert len(expected[0]["x"]) > 20
    for name in ("pandas.parquet", "polars.parquet"):
        assert records(built(recipe(files=[name], **keys), "out")) == expected, name
    for log in (
        table,
        table.set_index("t").astype({"kind": "category", "who": "Int64", "x": "Float64"}),
        pl.from_pandas(table),
        {name: column.tolist() for name, column in table.items()},
        table.to_records(index=False),
    ):
        assert records(built(recipe(**keys), "out", logs={"log": log})) == expected


def test_timestamps_need_no_unit(from_csv):
    table = readings()
    elapsed = pd.to_timedelta((table.t * 1000).round(), "ms")
    instants = pd.Timestamp("2024-03-31 01:59:58", tz="Europe/Berlin") + elapsed
    for times in (elapsed, instants, instants.dt.tz_convert(None)):
        for log in (table.assign(t=times), pl.from_pandas(table.assign(t=times))):
            assert records(built(recipe(time_unit=None), "out", logs={"log": log})) == from_csv
    stamped = pa.Table.from_pandas(table.assign(t=instants))
    for keys in (
        {"coerce_timestamps": "ms", "compression": "gzip"},
        {"coerce_timestamps": "us", "compression": "lz4", "data_page_version": "2.0"},
        {"use_deprecated_int96_timestamps": True, "use_dictionary": False},
    ):
        pq.write_table(stamped, "log.parquet", **keys)
        assert records(built(recipe(files=["log.parquet"], time_unit=None), "out")) == from_csv


@pytest.mark.parametrize(
    "form", [lambda it: it, lambda it: it.to_dict("list"), pl.from_pandas, pa.Table.from_pandas]
)
def test_a_missing_cell_changes_no_other(here, form):
    takes = pd.array([2**60 + 1] * 4 + [None] + [2**60 + 2] * 5, "Int64")
    table = pd.DataFrame({"x": np.arange(10.0), "take": takes, "kind": ["a"] * 9 + [np.nan]})
    keys = {"channels": ["x"], "label": "kind", "recording": "take", "bad_rows": "skip"}
    recipe = {"input": keys, "window": {"size": 1, "hop": 1}}
    recipe["split"] = {"by": "take", "test": [str(2**60 + 2)]}
    with pytest.warns(feedline.DataWarning):
        data = feedline.build(recipe, "out", logs={"log": form(table)})
    assert list(data.labels) == ["a"]
    assert [len(data.arrays(split)[0]) for split in ("train", "test")] == [4, 4]


def test_series_in_different_orders_are_not_paired(here):
    table = readings()
    columns = dict(table.items()) | {"kind": table["kind"].sort_values()}
    with pytest.raises(feedline.DataError, match="different indexes"):
        feedline.build(recipe(), "out", logs={"log": columns})


def test_parquet_numbers_of_every_type(here):
    columns = {
        "half": pa.array(np.float16([-1.5, 0.25])),
        "big": pa.array([4_000_000_000, 0], pa.uint32()),
        "flag": pa.array([True, False]),
        "money": pa.array(
            [decimal.Decimal("-12.75"), decimal.Decimal("3.5")], pa.decimal128(20, 2)
        ),
        "acc": pa.array([{"x": -3}, {"x": 4}]),
        "lists": pa.array([[1], [2, 3]]),
    }
    pq.write_table(pa.table(columns), "log.parquet")
    keys = {"files": ["log.parquet"], "channels": ["half", "big", "flag", "money", "acc.x"]}
    data = feedline.build({"input": keys, "window": {"size": 2, "hop": 2}}, "out")
    found = data.arrays()[0][0] * data.deviation + data.mean
    assert found.tolist() == [[-1.5, 4e9, 1, -12.75, -3], [0.25, 0, 0, 3.5, 4]]


def test_parquet_pages_are_held_to_their_checksums(here):
    table = pa.table({"x": np.float32([1.5, 2.5, 3.5, 4.5])})
    pq.write_table(table, "log.parquet", compression="none", write_page_checksum=True)
    stored, flipped = np.float32(2.5).tobytes(), np.float32(-2.5).tobytes()
    (here / "log.parquet").write_bytes((here / "log.parquet").read_bytes().replace(stored, flipped))
    keys = {"files": ["log.parquet"], "channels": ["x"]}
    with pytest.raises(feedline.DataError, match="checksum"):
        feedline.build({"input": keys, "window": {"size": 1, "hop": 1}}, "out")


def test_parquet_labels_that_are_not_utf8_stay_apart(here):
    table = pa.table({"x": [1.0, 2.0, 3.0, 4.0], "kind": [b"\xe8", b"\xe8", b"\xe9", b"\xe9"]})
    pq.write_table(table, "log.parquet")
    keys = {"files": ["log.parquet"], "channels": ["x"], "label": "kind"}
    data = feedline.build({"input": keys, "window": {"size": 1, "hop": 1}}, "out")
    assert list(data.labels) == [r"\xe8", r"\xe9"]


def test_init_reads_parquet_and_a_damaged_file_is_named(here):
    readings().to_parquet("log.parquet", index=False)
    command = [sys.executable, "-m", "feedline", "init", "log.parquet"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    keys = tomllib.loads(printed)["input"]
    assert (keys["time"], keys["rate_hz"], keys["channels"][:2]) == ("t", 50, ["x", "y (g)"])
    whole = (here / "log.parquet").read_bytes()
    (here / "log.parquet").write_bytes(whole[:-20])
    with pytest.raises(feedline.DataError, match=r"log\.parquet: the Parquet file cannot be read"):
        feedline.build(recipe(files=["log.parquet"]), "out")


def test_a_build_from_memory_opens_elsewhere_and_gives_the_devices_input(here, watch):
    table = pd.read_csv(WATCH / "watch.csv").assign(secret="of no use to the recipe")
    feedline.build(WATCH / "watch.toml", "out", logs={"watch": table})
    assert b"secret" not in (here / "out/logs.cbor").read_bytes()
    data, model = feedline.open(shutil.move("out", here / "a/b/moved")), WATCH / "model.tflite"
    assert np.array_equal(data.device_input("test", model), watch.device_input("test", model))
    assert data.evaluate(model).accuracy == watch.evaluate(model).accuracy
    (data.folder / "logs.cbor").unlink()
    with pytest.raises(feedline.Error, match=r"logs\.cbor.*build again"):
        data.device_input("test", model)


def test_folds_and_groups_keep_subjects_apart(here):
    # Each reading is near its subject's number, so that a window shows whose it is.
    rng, who = np.random.default_rng(2), np.repeat([1, 2, 3, 4], [90, 15, 70, 60])
    logs = {"day1": {"x": who + rng.uniform(-0.2, 0.2, len(who)), "who": who}}
    keys = {
        "input": {"channels": ["x"], "rate_hz": 10, "path_pattern": "day{day}"},
        "window": {"size": 20, "hop": 10, "short": "pad"},
        "augment": {"copies": 2, "shift_s": 0.5},
    }
    folds = feedline.build(keys, "out", logs=logs, folds="who")
    assert list(folds) == ["1", "2", "3", "4"]
    for held_out, data in folds.items():
        assert set(data.groups("test", "who")) == {held_out}
        x, groups = data.arrays("train")[0], data.groups("train", "who")
        shown = np.max(x[..., 0] * data.deviation + data.mean, axis=1).round().astype(int)
        assert groups.tolist() == shown.astype(str).tolist()
        assert set(data.groups("train", "day")) == {"1"}
        for fit, check in GroupKFold(3).split(x, groups=groups):
            assert not set(shown[fit]) & set(shown[check])
    with pytest.raises(feedline.DataError, match="no column `age`"):
        folds["1"].groups("train", "age")


def test_a_row_may_be_a_whole_recording(here):
    x = np.random.default_rng(4).normal(size=(6, 8))
    keys = {"channels": ["a", "b"], "frames_per_row": 4, "label": "y"}
    whole, y = {"input": keys, "window": {"size": 4, "hop": 4}}, [0, 1, 1, 0, 0, 1]
    for log in ({"x": x, "y": y}, pd.DataFrame(x).assign(y=y)):
        data = feedline.build(whole, "out", logs={"all": log})
        windows, labels = data.arrays()
        assert windows * data.deviation + data.mean == pytest.approx(x.reshape(6, 4, 2), abs=1e-5)
        assert labels.tolist() == y


def test_names_serve_as_paths(here):
    rng = np.random.default_rng(3)
    names = ["ann_acc", "ann_gyro", "bo_acc", "bo_gyro"]
    logs = {name: {"v": rng.normal(size=(30, 2))} for name in names}
    join = {"files": ["*_gyro"], "channels": {"g": "v.1"}}
    keys = {"channels": ["v.0", "g"], "path_pattern": "{who}_*", "join": [join]}
    whole = {"input": keys, "window": {"size": 30, "hop": 30}, "split": {"test_files": ["bo_*"]}}
    data = feedline.build(whole, "out", logs=logs)
    expected = np.stack([logs["bo_acc"]["v"][:, 0], logs["bo_gyro"]["v"][:, 1]], 1)
    assert data.arrays("test")[0][0] * data.deviation + data.mean == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize(
    ("keys", "log", "says"),
    [
        ({}, {"x": [1, 2, 3], "y": [1]}, "log: `y` has 1 rows, and `x` has 3"),
        ({}, {"x": [1, None, 3]}, "log: row 1: `x` has no value; mend it"),
        ({}, {"x": [1, np.inf]}, "log: row 1: `inf` under `x` is not a finite"),
        ({}, {"z": [1, 2]}, "log: there is no column `x`"),
        ({}, np.zeros((4, 1)), "log: a ndarray has no named columns"),
        (
            {"chanels": ["x"]},
            {"x": [1, 2]},
            "`input.chanels`: unknown key.*did you mean `channels`",
        ),
        ({"files": ["a.csv"]}, {"x": [1, 2]}, "`a.csv` matches none of the logs given: `log`"),
    ],
)
def test_mistakes_are_named(here, keys, log, says):
    whole = {"input": {"channels": ["x"], **keys}, "window": {"size": 2, "hop": 2}}
    with pytest.raises(feedline.Error, match=says):
        feedline.build(whole, "out", logs={"log": log})
    assert not (here / "out").exists()
