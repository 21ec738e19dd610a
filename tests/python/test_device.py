"""The device's bytes, and what a model scores on them."""

import json
import shutil
import struct
import subprocess
import wave
import xml.etree.ElementTree as xml

import feedline
import numpy as np
import pytest

from support import ROOT, WATCH, python, small, watch_recordings

FIRMWARE = ROOT / "firmware-examples"
MODEL = WATCH / "model.tflite"
COUNTS_PER_UNIT = np.array([4096] * 3 + [938.7] * 3)


def on_the_m4(example, *qemu_args):
    """The windows that an example prints under QEMU."""
    command = ["cargo", "run", "--quiet", "--release", "--bin", example, "--", *qemu_args]
    log = subprocess.run(
        command, cwd=FIRMWARE, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    windows = [json.loads(line[7:]) for line in log.splitlines() if line.startswith("window ")]
    return np.array(windows, np.uint8).view(np.int8)


def flat(windows):
    assert len(windows) > 0
    return windows.reshape(len(windows), -1).tolist()


@pytest.fixture(scope="module")
def m4_windows():
    """The firmware plays the held-out recordings, of ten hops each, as one stream."""
    return on_the_m4("watch")


def test_device_input_is_the_m4s(watch, m4_windows):
    within_recordings = m4_windows[np.arange(len(m4_windows)) % 10 != 9]
    assert flat(feedline.open(watch.folder).device_input("test", MODEL)) == flat(within_recordings)


def test_device_input_is_the_m4s_after_signal_steps(tmp_path):
    example = FIRMWARE / "speakers"
    data = feedline.build(example / "speakers.toml", tmp_path / "out")
    sound = "/usr/share/pocketsphinx/test/data/cards/005.wav"
    with wave.open(sound) as file:
        samples = file.readframes(file.getnframes())
    (tmp_path / "flash").write_bytes(struct.pack("<I", len(samples) // 2) + samples)
    loaded = f"loader,file={tmp_path / 'flash'},addr=0x20000,force-raw=on"
    expected = flat(on_the_m4("speakers", "-device", loaded))

    files = data.batches("train", 10_000, shuffle=None, features="file:string")[0]["file"]
    ours = data.device_input("train", example / "model.tflite")
    assert flat(ours[files == sound.encode()]) == expected
    feed = data.feed(example / "model.tflite")
    assert flat(feed.push(np.frombuffer(samples, np.int16))) == expected


def test_a_pipeline_gives_the_m4s_windows_however_frames_come(watch, m4_windows):
    frames = np.concatenate([rows for _, rows in watch_recordings(held_out=True)])
    counts = np.round(frames * COUNTS_PER_UNIT).astype(np.int16)
    for pieces in ([frames], frames, np.array_split(np.asfortranarray(counts), 17)):
        feed = watch.feed(MODEL)
        assert flat(np.concatenate([feed.push(one) for one in pieces])) == flat(m4_windows)


def test_a_pipeline_starts_afresh_after_a_gap_and_names_wrong_frames(tmp_path):
    feed = small(tmp_path, "v\n1\n5\n").feed()
    for interrupt in (feed.gap, feed.restart):
        feed.push([100.0])
        interrupt()
        assert feed.push([7.0, 2.0]).tolist() == [[[2], [-0.5]]]
    for frames, message in [
        (np.ones((3, 2)), "shape"),
        ([1, 2], "int16"),
        (np.int16([1]), "count"),
    ]:
        with pytest.raises(feedline.Error, match=message):
            feed.push(frames)


def test_a_pipeline_takes_named_columns_by_name(watch):
    import pandas

    table = pandas.read_csv(WATCH / "watch.csv", nrows=100).iloc[:, ::-1]
    expected = watch.arrays()[0][:1]
    rows = [table.iloc[row] for row in range(100)]
    for pieces in (
        [table],
        [table.to_records()],
        [table.to_dict("list")],
        rows,
        table.itertuples(),
    ):
        feed = watch.feed()
        windows = np.concatenate([feed.push(piece) for piece in pieces])
        np.testing.assert_allclose(windows, expected, atol=2e-3)
    with pytest.raises(feedline.DataError, match="one column 'wx'"):
        feed.push(table.drop(columns="wx"))
    with pytest.raises(feedline.DataError, match="unlike.*int16"):
        feed.push(table.astype({"ax": np.int16}))


def test_a_pipeline_refuses_counts_as_floats_and_saturates_what_is_a_little_beyond(watch):
    frames, feed = watch_recordings(held_out=True)[0][1][:100], watch.feed()
    for counts in (frames * COUNTS_PER_UNIT, [0.0, 0, 9, 0, 0, 0]):
        with pytest.raises(feedline.DataError, match="range of ±8; .*int16"):
            feed.push(counts)
    frames[0, 0] = 8.5
    (window,) = feed.push(frames)
    assert window[0, 0] * watch.deviation[0] + watch.mean[0] == pytest.approx(8, abs=1e-3)


def test_evaluate_scores_the_m4s_bytes_as_tensorflows_interpreter_does(watch, m4_windows, tmp_path):
    import tensorflow as tf

    kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(str(MODEL), experimental_op_resolver_type=kernels)
    run = interpreter.get_signature_runner()
    (name,) = run.get_input_details()
    guesses = [
        next(iter(run(**{name: x.reshape(1, 100, 6)}).values())).argmax() for x in m4_windows
    ]
    confusion = np.zeros((7, 7), int)
    for recording, (exercise, _) in enumerate(watch_recordings(held_out=True)):
        for guess in guesses[10 * recording :][:9]:
            confusion[watch.labels.index(exercise), guess] += 1

    scores = watch.evaluate(MODEL)
    assert scores.confusion.tolist() == confusion.tolist()
    assert scores.accuracy == confusion.trace() / 63
    assert list(scores.class_accuracy.values()) == list(confusion.diagonal() / 9)
    lines = [line.split() for line in str(scores).splitlines()]
    assert lines[1] == [watch.labels[0], "9", f"{confusion[0, 0] / 9:.1%}", *map(str, confusion[0])]
    assert lines[-1] == ["all", "63", f"{confusion.trace() / 63:.1%}"]

    page = xml.fromstring(f"<div>{scores._repr_html_()}</div>")
    cells = [[cell.text for cell in row][1:8] for row in page.iter("tr")]
    assert cells[1:] == [watch.labels, *confusion.astype(str).tolist()]

    capture = tmp_path / "capture.tfrecord"
    on_the_m4("capture", "-serial", f"file:{capture}")
    assert flat(watch.captured_input(capture, MODEL)) == flat(m4_windows)
    unlabelled = watch.evaluate(MODEL, capture=capture)
    assert unlabelled.predicted["label"].tolist() == guesses and "taken for" in str(unlabelled)
    labelled = watch.evaluate(MODEL, capture=capture, label=watch.labels[2])
    assert labelled.class_accuracy == {watch.labels[2]: guesses.count(2) / 69}

    recipe = (WATCH / "watch.toml").read_text().replace("4096", "2048")
    (tmp_path / "other.toml").write_text(recipe.replace("watch.csv", str(WATCH / "watch.csv")))
    with pytest.raises(feedline.DataError, match="counts_per_unit of ax"):
        feedline.build(tmp_path / "other.toml", tmp_path / "out").captured_input(capture, MODEL)


def summing_model(data, name=None):
    """A float model of `data`, whose one output is the sum of a window of two rows."""
    import tensorflow as tf

    path = data.folder.parent / "m.tflite"
    spec = tf.TensorSpec([1, 2, 1], name=name or data.input_name)
    function = tf.function(lambda x: tf.reduce_sum(x, axis=1)).get_concrete_function(spec)
    path.write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([function]).convert())
    return path


def test_evaluate_gives_the_error_of_a_target_and_reads_one_output_as_two_classes(tmp_path):
    log = "v,n,kind\n1,5,b\n1,5,b\n-1,-1,b\n-1,-1,b\n"
    data = small(tmp_path, log, ', target = ["n"]')
    scores = data.evaluate(summing_model(data), "train")
    assert scores.mean_absolute_error == {"n": 2} and scores.rms_error == pytest.approx(
        {"n": 5**0.5}
    )
    assert str(scores).splitlines()[1].split() == ["n", "0", "2", "2.236"]

    two_kinds = small(tmp_path, log.replace("-1,b", "-1,a"), ', label = "kind"')
    scores = two_kinds.evaluate(feedline.Model(summing_model(two_kinds), logit=True), "train")
    assert scores.confusion.tolist() == [[1, 0], [0, 1]]
    unlabelled = small(tmp_path, log)
    with pytest.raises(feedline.ConfigError, match=r"sizes \[1\] cannot be matched"):
        unlabelled.evaluate(summing_model(unlabelled), "train")


@pytest.mark.parametrize(
    ("window", "rest"),
    [
        (', label = "uniform"', ""),
        (', on_gap = "flag"', "[split]\nby_time = { validation = 0.2, test = 0.3 }"),
        (', short = "pad"', "[augment]\ncopies = 2\nnoise = 0.1"),
        (', label = "uniform", on_gap = "flag"', '[[signal]]\nstep = "decimate"\nby = 2'),
    ],
)
@pytest.mark.filterwarnings("ignore::feedline.DataWarning")
def test_device_input_has_the_windows_of_the_files_in_their_order(tmp_path, window, rest):
    rows = (
        f"{(n + 3 * (n > 30)) / 10},{n * n % 11},{'ab'[n // 75 % 2]},{n > 298}" for n in range(300)
    )
    keys = ', time = "t", time_unit = "s", label = "kind", recording = "take"'
    data = small(tmp_path, "\n".join(["t,v,kind,take", *rows]), keys, rest, window)
    model = summing_model(data)
    for split in data.windows:
        np.testing.assert_allclose(
            data.device_input(split, model), data.arrays(split)[0], atol=1e-5
        )


def test_a_model_of_another_lock_is_refused(tmp_path):
    model = summing_model(small(tmp_path, "v\n1\n2\n"))
    assert feedline.open(tmp_path / "out").device_input("train", model).tolist() == [[[-1], [1]]]
    with pytest.raises(feedline.DataError, match="differ in the scale"):
        small(tmp_path, "v\n1\n3\n").device_input("train", model)


def test_whatever_takes_a_model_checks_it_as_export_does_and_takes_allow(tmp_path):
    data = small(tmp_path, "v,n\n1,5\n2,5\n", ', target = ["n"]')
    model = summing_model(data, "unnamed")
    for call in (
        lambda **allow: data.device_input("train", model, **allow),
        lambda **allow: data.evaluate(model, "train", **allow),
        lambda **allow: data.feed(model, **allow),
    ):
        with pytest.raises(feedline.DataError, match=r'allow=\["unnamed-model"\]'):
            call()
        call(allow=["unnamed-model"])
        call(allow="unnamed-model")
    with pytest.raises(feedline.ConfigError, match="did you mean `unnamed-model`"):
        data.feed(model, allow=["unnamed_model"])


def test_logs_are_found_wherever_the_output_went_and_after_a_change_of_folder(
    tmp_path, monkeypatch
):
    (tmp_path / "project").mkdir()
    for name in ("watch.csv", "watch.toml"):
        shutil.copy(WATCH / name, tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    built = feedline.build("watch.toml", "../runs/today/out")
    monkeypatch.chdir("/")
    for data in (built, feedline.open(tmp_path / "runs/today/out")):
        assert len(data.device_input("test", MODEL)) == 63


def test_logs_are_found_above_a_fold_and_refused_once_changed(tmp_path, watch):
    for name in ("watch.csv", "watch.toml"):
        shutil.copy(WATCH / name, tmp_path)
    build = "-m feedline build watch.toml -o folds --folds subject"
    python(*build.split(), cwd=tmp_path, check=True)
    fold = feedline.open(tmp_path / "folds/8")
    assert flat(fold.device_input("test", MODEL)) == flat(watch.device_input("test", MODEL))

    lines = (tmp_path / "watch.csv").read_text().splitlines()
    (tmp_path / "watch.csv").write_text("\n".join(lines[:-1]))
    with pytest.raises(feedline.DataError, match=r"watch\.csv: this is not the log.*recipe_folder"):
        fold.device_input("test", MODEL)
    assert len(feedline.open(fold.folder, recipe_folder=WATCH).device_input("test", MODEL)) == 63
