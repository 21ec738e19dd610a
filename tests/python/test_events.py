"""`evaluate_events`, and the detector of `Feed`, beside a naive model."""

import math
import tomllib
import wave
import xml.etree.ElementTree as xml

import feedline
import numpy as np
import pytest
from scipy import stats

RATE, SIZE, HOP = 50, 10, 3
LABELS = ["a", "b", "none"]
SCALE = {"mean": 0, "deviation": 1}

# Many of the random events are longer than a window.
pytestmark = pytest.mark.filterwarnings("ignore:.*allowed. lost-labels")


def model(windows):
    """The scores are in the window's last row, in 256ths."""
    return np.concatenate([windows[:, -1, :2] / 256, np.zeros((len(windows), 1))], axis=1)


def stream(random, rows=1500):
    """A log with gaps, and its events: start, end and label. Scores rise during most of them."""
    ticks = np.cumsum(1 + (random.random(rows) < 0.004) * random.integers(2, 40, rows))
    ticks -= ticks[0]
    values = random.integers(0, 200, (rows, 2))
    events = []
    for start in sorted(random.choice(rows - 30, 25, replace=False)):
        end, label = start + random.integers(1, 20), random.integers(2)
        values[start : end + random.integers(15), label] += random.integers(0, 150)
        events.append((ticks[start], ticks[end - 1] + 1, LABELS[label]))
    values = values.clip(0, 255).astype(float)
    log = {"ms": 5000 + 20 * ticks, "a": values[:, 0], "b": values[:, 1], "z": random.random(rows)}
    return log, ticks, events


def write(folder, name, log, events):
    rows = zip(*log.values(), strict=True)
    (folder / f"{name}.csv").write_text(
        "\n".join([",".join(log), *(",".join(map(str, row)) for row in rows), ""])
    )
    lines = [f"{5000 + 20 * start},{5000 + 20 * end},{label}\n" for start, end, label in events]
    (folder / f"{name}.events").write_text("start,end,label\n" + "".join(lines))


def recipe(detect, window=None, **more):
    timed = {"time": "ms", "time_unit": "ms", "rate_hz": RATE}
    return {
        "allow": ["lost-labels", "empty-class"],
        "input": {"files": ["log?.csv"], "channels": ["a", "b", "z"], "labels": LABELS, **timed},
        "annotations": {
            "files": ["log?.events"],
            **{"start": "start", "end": "end", "label": "label", "otherwise": "none"},
        },
        "scale": SCALE,
        "window": window or {"size": SIZE, "hop": HOP, "label": "event"},
        "split": {"validation_files": ["log1.csv"], "test_files": ["log2.csv", "log3.csv"]},
        "detect": detect,
        **more,
    }


def naive_detections(log, ticks, average, threshold, hold_s, trigger=False):
    """The tick at which each detection's window ends, and its label."""
    found = []
    for run in np.split(np.arange(len(ticks)), np.flatnonzero(np.diff(ticks) > 1) + 1):
        ends = list(run[SIZE - 1 :: HOP])
        if trigger:
            fired = []
            for row in run[4:]:
                if log["z"][row] > 0.8 and (not fired or row >= fired[-1] + 2):
                    fired.append(row)
            ends = [row + SIZE - 5 for row in fired if row + SIZE - 5 <= run[-1]]
        for at in range(average - 1, len(ends)):
            means = [log[name][ends[at + 1 - average : at + 1]].mean() / 256 for name in "ab"]
            now = ticks[ends[at]] + 1
            if max(means) >= threshold and (not found or now >= found[-1][0] + hold_s * RATE):
                found.append((now, "ab"[np.argmax(means)]))
    return found


def naive_matches(detections, events):
    """The latency of each event that is found, in ticks, and the false alarms."""
    left, latencies = list(detections), []
    for start, end, label in events:
        fits = (it for it in left if it[1] == label and start <= it[0] <= end + SIZE)
        if (first := next(fits, None)) is not None:
            left.remove(first)
            latencies.append(first[0] - start)
    return latencies, left


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def streams(folder, seed):
    random = np.random.default_rng(seed)
    made = [stream(random) for _ in range(4)]
    for number, (log, _, events) in enumerate(made):
        write(folder, f"log{number}", log, events)
    return made


@pytest.mark.parametrize("seed", range(12))
def test_detections_and_rates_are_the_naive_models(here, seed):
    made, trigger = streams(here, seed), seed % 3 == 2
    average, hold_s = 1 + seed % 4, [0, 0.2, 1.0, 0.5][seed // 3]
    detect = {"classes": ["a", "b"], "average": average, "threshold": 0.75, "hold_s": hold_s}
    keys = {"channels": ["z"], "above": 0.8, "before": 4, "hold": 2}
    triggered = {"window": {"size": SIZE}, "trigger": keys} if trigger else {}
    data = feedline.build(recipe(detect, **triggered), "out")
    report = data.evaluate_events(model, "test")

    for figures in [report, *report.sweep[9::10]]:
        latencies, false_alarms, detections = [], [], []
        for number in (2, 3):
            log, ticks, events = made[number]
            found = naive_detections(log, ticks, average, figures.threshold, hold_s, trigger)
            more_latencies, left = naive_matches(found, events)
            latencies, false_alarms = latencies + more_latencies, false_alarms + left
            detections += [(f"log{number}.csv", *it, it in left) for it in found]
        assert (figures.found, figures.missed) == (len(latencies), 50 - len(latencies))
        assert figures.false_alarms == len(false_alarms)
        assert figures.classes["b"].false_alarms == sum(it[1] == "b" for it in false_alarms)
        assert figures.false_alarms_per_hour == pytest.approx(len(false_alarms) * 60)
        expected = np.mean(latencies) / RATE if latencies else math.nan
        assert figures.latency_s == pytest.approx(expected, nan_ok=True)
        if figures is report:
            assert detections and detections == [
                (it.file, round(it.time_s * RATE, 6), it.label, it.is_false_alarm)
                for it in report.detections
            ]
    assert len(report.missed_events) == report.missed

    # The same logs, as if no build had seen them; and pushed to a feed.
    unseen = data.evaluate_events(model, logs="log[23].csv", annotations="log[23].events")
    assert (unseen.detections, unseen.found) == (report.detections, report.found)
    (log, ticks, _), feed, pushed = made[2], data.feed(), []
    frames = np.stack([log[name] for name in feed.channels], axis=1)
    for run in np.split(np.arange(len(ticks)), np.flatnonzero(np.diff(ticks) > 1) + 1):
        if run[0] > 0:
            feed.gap(int(ticks[run[0]] - ticks[run[0] - 1] - 1))
        for piece in np.array_split(run, 5):
            pushed += feed.detect((256 * model(feed.push(frames[piece]))).astype(np.uint8))
    own = [it for it in report.detections if it.file == "log2.csv"]
    assert pushed == [(pytest.approx(it.time_s), it.label) for it in own]


def test_a_budget_chooses_on_validation_and_its_lines_give_the_same_report(here):
    made = streams(here, 1)
    data = feedline.build(recipe({"classes": ["a", "b"], "average": 2, "hold_s": 0.6}), "out")
    report = data.evaluate_events(model, false_alarms_per_hour=500)

    def on_validation(threshold):
        log, ticks, events = made[1]
        latencies, left = naive_matches(naive_detections(log, ticks, 2, threshold, 0.6), events)
        return len(latencies), 120 * len(left)

    outcomes = [on_validation(it.threshold) for it in report.sweep]
    safe = [it for at, it in enumerate(outcomes) if all(rate <= 500 for _, rate in outcomes[at:])]
    found, rate = on_validation(report.threshold)
    assert 0 < found == report.validation.found == max(safe)[0] and rate <= 500
    assert report.detect in repr(report) + "\n"

    tuned = feedline.build(recipe(tomllib.loads(report.detect)["detect"]), "tuned")
    assert tuned.input_name == data.input_name
    assert tuned.evaluate_events(model).detections == report.detections
    with pytest.raises(feedline.DataError, match="no threshold gives 0 false alarms"):
        data.evaluate_events(lambda x: np.ones((len(x), 3)), false_alarms_per_hour=0)


def test_the_report_says_how_sure_it_is_and_where_the_worst_false_alarms_are(here):
    made = streams(here, 2)
    data = feedline.build(recipe({"classes": ["a", "b"], "threshold": 0.7, "hold_s": 0.5}), "out")
    report = data.evaluate_events(model)
    for figures in report.sweep[::7]:
        count, events = figures.false_alarms, figures.found + figures.missed
        exact = [
            stats.chi2.ppf(0.025, 2 * count) if count else 0,
            stats.chi2.ppf(0.975, 2 * count + 2),
        ]
        ours = np.multiply(figures.false_alarms_per_hour_range, 2 * figures.hours)
        assert ours == pytest.approx(exact, rel=0.01, abs=0.03)
        wilson = stats.binomtest(figures.found, events).proportion_ci(method="wilson")
        assert figures.found_share_range == pytest.approx(wilson, abs=1e-6)

    worst = report.worst_false_alarms[0]
    log, ticks, _ = made[int(worst.file[3])]
    soon = (ticks + 1 >= worst.time_s * RATE - 0.5) & (ticks + 1 < worst.time_s * RATE + 25)
    assert worst.score * 256 in log[worst.label][soon] and worst.score > 0.9
    assert f"{worst.time_s:.2f} s" in repr(report) and "likely" in repr(report)
    report.plot("sweep.svg")
    assert len(xml.parse("sweep.svg").findall("{*}circle")) == 2 and "<img" in report._repr_html_()


def test_a_split_by_time_scores_only_its_own_rows(here):
    log, ticks, events = streams(here, 3)[0]
    keys = recipe({"classes": ["a", "b"], "average": 2, "threshold": 0.7, "hold_s": 0.3})
    keys["input"]["files"], keys["annotations"]["files"] = ["log0.csv"], ["log0.events"]
    data = feedline.build(keys | {"split": {"by_time": {"test": 0.4}}}, "out")
    report = data.evaluate_events(model)
    _, left = naive_matches(naive_detections(log, ticks, 2, 0.7, 0.3), events)
    assert report.hours == pytest.approx(600 / RATE / 3600)
    assert report.found + report.missed == sum(start >= ticks[900] for start, _, _ in events)
    assert report.false_alarms == sum(now > ticks[900] for now, _ in left) > 0


def sound(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((np.asarray(samples) * 32767).astype("<i2").tobytes())


def hears_beep(windows):
    """A beep is a window that has loud rows."""
    is_loud = windows[:, :, 0].max(axis=1) > 0.2
    return np.stack([is_loud, ~is_loud], axis=1)


@pytest.fixture
def beeps(here):
    """Clips as long as one window, and an average that needs three."""
    random = np.random.default_rng(0)
    for number in range(6):
        beep = np.sin(np.arange(4000)) * (np.arange(4000) // 1000 == 2) * (0.5, 0.1)[number == 5]
        sound(here / f"beep/{number}.wav", beep + random.normal(0, 0.001, 4000))
        sound(here / f"hush/{number}.wav", random.normal(0, 0.01, 4000))
    keys = {
        "input": {"files": ["beep/*.wav", "hush/*.wav"], "channels": ["audio"]},
        "signal": [{"step": "statistics", "size": 200, "hop": 200, "statistics": ["rms"]}],
        "scale": SCALE,
        "window": {"size": 20, "hop": 2},
        "split": {"test_files": ["*/[345].wav"]},
        "detect": {"classes": ["beep"], "average": 3, "hold_s": 1},
    }
    keys["input"]["label_from"] = "folder_name"
    return feedline.build(keys, "out")


def test_clips_that_are_too_short_for_the_detector_are_played_in_silence_or_in_noise(beeps, here):
    report = beeps.evaluate_events(hears_beep)
    assert (report.found, report.false_alarms, report.hours * 3600) == (2, 0, pytest.approx(3))
    assert report.missed_events == [("beep/5.wav", 0, "beep")]
    assert [it.time_s for it in report.detections] == pytest.approx([0.35, 0.35])

    sound(here / "noise.wav", np.random.default_rng(1).normal(0, 0.1, 8000))
    levels = []
    noise = {"files": ["noise.wav"], "snr_db": [20, 20]}
    beeps.evaluate_events(lambda x: levels.append(x[0].mean()) or hears_beep(x), background=noise)
    assert levels == [pytest.approx(0.5 / math.sqrt(2 * 4) / 10, rel=0.05)]


def test_new_logs_are_labelled_by_tables_in_seconds_or_as_the_old_were(beeps, here):
    samples = np.zeros(80_000)
    for second in (2, 5, 8):
        samples[8000 * second :][:1000] = np.sin(np.arange(1000)) / 2
    sound(here / "street/long.wav", samples)
    (here / "long.csv").write_text("start,end,label\n2,2.2,beep\n3.5,3.7,beep\n8,8.2,beep\n")
    (here / "points.txt").write_text("5.0\t5.0\tbeep\n")

    def figures(**keys):
        report = beeps.evaluate_events(hears_beep, logs=["street/long.wav"], **keys)
        return report.found, report.missed, report.false_alarms

    assert figures(annotations=["long.csv"]) == (2, 1, 1)
    track = {"files": ["points.txt"], "columns": ["at", "end", "label"], "at": "at"}
    assert figures(annotations=track) == (1, 0, 2)
    assert figures(annotations=[]) == (0, 0, 3)
    with pytest.warns(feedline.DataWarning, match="no class of the model.*street"):
        assert figures() == (0, 0, 3)
    in_memory = beeps.evaluate_events(hears_beep, logs={"beep/x": {"audio": samples}})
    assert (in_memory.found, in_memory.false_alarms, in_memory.detections[0].file) == (
        1,
        2,
        "beep/x",
    )


def test_what_would_give_wrong_figures_is_refused(beeps, here):
    def fails(_):
        raise KeyError("the model's own")

    sound(here / "Beep/0.wav", np.zeros(9000))
    cases = [
        ({"model": lambda x: 5.0 * hears_beep(x)}, feedline.ConfigError, "probabilities.*softmax"),
        ({"model": lambda x: np.full((len(x), 2), np.nan)}, feedline.ConfigError, "gave NaN"),
        ({"model": lambda x: np.zeros((len(x), 3))}, feedline.DataError, "takes 2 scores"),
        ({"model": fails}, KeyError, "the model's own"),
        ({"detect": {"treshold": 0.5}}, feedline.ConfigError, "unknown key `treshold`"),
        ({"detect": {"classes": ["bep"]}}, feedline.ConfigError, "did you mean `beep`"),
        ({"false_alarms_per_hour": 1}, feedline.ConfigError, "chosen on validation"),
        ({"split": "validation"}, feedline.ConfigError, "no split `validation`"),
        ({"annotations": "long.csv"}, feedline.ConfigError, "are for `logs`"),
        ({"logs": "Beep/0.wav"}, feedline.DataError, "looks like the class `beep`"),
    ]
    for keys, kind, message in cases:
        with pytest.raises(kind, match=message):
            beeps.evaluate_events(**{"model": hears_beep} | keys)
    sound(here / "beep/4.wav", np.zeros(4000))
    with pytest.raises(feedline.DataError, match="not the log that the lock was built from"):
        beeps.evaluate_events(hears_beep)
