"""docs/events.md and its two examples: the firmware reports what `evaluate_events` says it will."""

import os
import runpy
import shutil
import subprocess
import wave

import feedline
import pytest

from support import ROOT, blocks, c_examples_folder, python, run_commands

FIRMWARE = ROOT / "firmware-examples"
PAGE = "docs/events.md"


def copy_example(folder, tmp_path, monkeypatch):
    made = shutil.ignore_patterns("logs", "sounds", "out")
    monkeypatch.chdir(shutil.copytree(FIRMWARE / folder, tmp_path / "example", ignore=made))


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def lines(detections, rate_hz):
    return [f"{it.label} at frame {round(it.time_s * rate_hz)}" for it in detections]


@pytest.fixture
def gestures(tmp_path, monkeypatch):
    copy_example("gestures", tmp_path, monkeypatch)
    make, build, _, export = blocks(PAGE, "sh")[0].splitlines()
    run_commands("\n".join([make, build, export.replace("..", str(FIRMWARE)) + " --check"]))
    return feedline.open("out")


def test_both_cores_detect_the_gestures_that_the_desktop_does(gestures):
    names = {}
    exec(blocks(PAGE, "python")[0], names)
    expected = lines([it for it in names["elsewhere"].detections if it.time_s <= 120], 100)
    assert len(expected) > 10 and names["report"].found > 100 and os.path.getsize("sweep.svg")

    command = (
        blocks(PAGE, "sh")[1].splitlines()[0].replace("gestures/logs", os.path.abspath("logs"))
    )
    for target in ["thumbv6m-none-eabi", "thumbv7em-none-eabihf"]:
        log = run(*command.split(), cwd=FIRMWARE, env=os.environ | {"CARGO_BUILD_TARGET": target})
        *found, last = log.splitlines()
        assert (found, last.split()[1]) == (expected, "lost=0"), target


def test_the_training_script_makes_a_model_that_finds_them(gestures, tmp_path):
    train = runpy.run_path(str(FIRMWARE / "train_events.py"))["train"]
    train.__globals__["STEPS"] = 200
    train(gestures, tmp_path / "new.tflite")
    report = gestures.evaluate_events(tmp_path / "new.tflite")
    assert report.found > 5 * (report.missed + report.false_alarms)


def test_the_keyword_spotter_in_c_detects_what_the_desktop_does_and_replays(tmp_path, monkeypatch):
    copy_example("c/keywords", tmp_path, monkeypatch)
    # The recipe gives the scale, so three voices make the contract that all seventy do.
    assert python("make_sounds.py", "sounds", 3).returncode == 0
    data = feedline.build("keywords.toml", "out")
    check = (
        f"feedline export out/recipe.lock --model model.tflite --c {FIRMWARE}/c/keywords --check"
    )
    run_commands(check)
    with wave.open("said.wav", "wb") as file, open("said.raw", "rb") as samples:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.read())
    expected = data.evaluate_events("model.tflite", logs="said.wav").detections
    assert [it.label for it in expected] == ["yes", "stop"]

    with c_examples_folder() as out:
        configure, build, play = (
            it.replace("out", str(out)) for it in blocks(PAGE, "sh")[1].splitlines()[1:]
        )
        run(*configure.split(), f"-DFEEDLINE_CARGO_DIR={ROOT}/core/c/target", cwd=FIRMWARE)
        run(*build.split(), cwd=FIRMWARE)
    assert run(*play.split(), cwd=FIRMWARE).splitlines() == [*lines(expected, 16000), "lost=0"]
    capture = out / "capture.tfrecord"
    replay = run_commands(f"feedline replay out/recipe.lock {capture} --model model.tflite")
    assert "0 different, 0 not checked" in replay and "detections of stop: 1" in replay
