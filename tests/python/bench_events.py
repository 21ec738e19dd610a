"""Detection on public data, from recipes and the examples' training script alone.

Usage: bench_events.py falls | keywords | speed [FOLDER]

For `falls`, FOLDER has `SisFall`. For `keywords` it has Speech Commands' test set as `words`,
ESC-10 as `noise`, and Asterisk's English prompts and music on hold as `prompts` and `music`.
"""

import os
import resource
import runpy
import sys
import tempfile
import time
import wave
from pathlib import Path

import feedline
import numpy as np

from support import ROOT

SEEDS = (0, 1, 2)
BUDGET = 10
LOG_MEL = {"step": "log_mel", "size": 480, "hop": 320, "bands": 40, "low_hz": 125, "high_hz": 7500}

# Every fourth person is for the test, and the one before each of those for validation.
PEOPLE = [f"SA{n:02}" for n in range(1, 24)] + [f"SE{n:02}" for n in range(1, 16)]
FALLS = {
    "input": {
        "files": ["SisFall/S*/*.txt"],
        "columns": ["x", "y", "z", "gx", "gy", "gz", "x2", "y2", "z2"],
        "channels": ["x", "y", "z"],
        "rate_hz": 200,
        "path_pattern": "{person}/{activity}_*",
        "label": "activity",
        "label_map": {"F*": "fall", "D*": "other"},
    },
    "signal": [{"step": "decimate", "by": 4}],
    "window": {"size": 128},
    # The logs are in counts, of which 256 make a g.
    "trigger": {
        "channels": ["x", "y", "z"],
        "above": 1.6 * 256,
        "before": 40,
        "strongest": ["fall"],
    },
    "detect": {"classes": ["fall"]},
    "split": {"by": "person", "validation": PEOPLE[2::4], "test": PEOPLE[3::4]},
    "device": {"counts_per_unit": [1, 1, 1]},
}

WORDS = ["yes", "no", "stop", "go"]


def held_out(speakers, fold, prompts, music):
    """By the first digit of a speaker's hash, ESC-10's fold, and the first letter of a name."""
    words = [f"words/[a-z]*/[{speakers}]*.wav", f"words/_unknown_/*_[{speakers}]???????_nohash*"]
    return [*words, f"noise/*/{fold}-*.ogg", f"prompts/[{prompts}]*.wav", f"music/*{music}.wav"]


KEYWORDS = {
    "input": {
        "files": [
            "words/[a-z]*/*.wav",
            "words/_unknown_/*",
            "noise/*/*.ogg",
            "prompts/*.wav",
            "music/*",
        ],
        "channels": ["audio"],
        "rate_hz": 16000,
        "resample": "linear",
        "label_from": "folder_name",
        "label_map": {word: word for word in WORDS} | {"*": "other"},
    },
    "signal": [LOG_MEL],
    "window": {"size": 49, "hop": 5, "short": "pad", "thin": {"other": 8}},
    "detect": {"classes": WORDS, "average": 3, "hold_s": 1.0},
    "split": {
        "validation_files": held_out("0-2", 4, "a-c", "robot_dity"),
        "test_files": held_out("3-5", 5, "d-p", "cold_day"),
    },
    "augment": {"copies": 5, "shift_s": 0.2, "gain_db": [-20, 3]},
}
BACKGROUND = {"files": ["noise/*/[1-3]-*.ogg"], "snr_db": [0, 25], "share": 0.8}


def trial(title, recipe, out, **how):
    train = runpy.run_path(str(ROOT / "firmware-examples/train_events.py"))["train"]
    data = feedline.build(recipe, out / "built")
    print(title, data, flush=True)
    for seed in SEEDS:
        train(data, out / "model.tflite", seed)
        report = data.evaluate_events(out / "model.tflite", false_alarms_per_hour=BUDGET, **how)
        print(f"\n{title}, seed {seed}\n{report}\n", flush=True)


def falls(out):
    trial("falls", FALLS, out)


def keywords(out):
    noise = {"files": ["noise/*/[45]-*.ogg"], "snr_db": [5, 15]}
    mixed = KEYWORDS | {"augment": KEYWORDS["augment"] | {"background": BACKGROUND}}
    trial("keywords, with background", mixed, out, background=noise)
    trial("keywords, without", KEYWORDS, out, background=noise)


def speed(out):
    """One hour and then ten, of noise. The model gives random scores, and takes next to no time."""
    os.chdir(out)
    random = np.random.default_rng(0)
    minute = random.normal(0, 1000, 60 * 16000).astype("<i2").tobytes()
    for name, minutes in [("yes/0", 1), ("other/0", 1), *((f"hour{n}", 60) for n in range(10))]:
        Path(name).parent.mkdir(exist_ok=True)
        with wave.open(f"{name}.wav", "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            for _ in range(minutes):
                file.writeframes(minute)
    keys = {"files": ["*/0.wav"], "channels": ["audio"], "label_from": "folder_name"}
    detect = {"classes": ["yes"], "average": 7, "threshold": 0.9}
    recipe = {
        "input": keys,
        "signal": [LOG_MEL],
        "window": {"size": 49, "hop": 5},
        "detect": detect,
    }
    data = feedline.build(recipe, "built")
    model = feedline.Model(
        lambda x: random.random((len(x), 2)), input="int8", scale=0.05, zero_point=0
    )
    for logs in ["hour0.wav", *["hour*.wav"] * 3]:
        start = time.perf_counter()
        hours = data.evaluate_events(model, logs=logs, annotations=[]).hours
        times = 3600 * hours / (time.perf_counter() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{hours:.0f} hours at {times:,.0f} times real time; peak {peak:.0f} MiB")


if __name__ == "__main__":
    os.chdir(sys.argv[2] if sys.argv[2:] else ".")
    with tempfile.TemporaryDirectory() as out:
        {"falls": falls, "keywords": keywords, "speed": speed}[sys.argv[1]](Path(out))
