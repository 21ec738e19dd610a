"""Makes up speech with eSpeak NG, with a table of the keywords in it, and noise to mix it with.

Usage: make_sounds.py FOLDER [VOICES]

It needs NumPy, SciPy and the program `espeak-ng`. `said.raw` has a voice that no recording has.
A product needs recordings of people: a model that has heard only these will miss many of theirs.
"""

import io
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from scipy.io import wavfile

RATE_HZ = 16000
KEYWORDS = ["yes", "stop"]
WORDS = """no go up down left right on off yet less guess mess chess jazz use year yellow rest top
shop step stone start drop spot stick stuff cop one two three four five six seven eight nine"""
PHRASES = [
    "the train leaves at seven",
    "put the kettle on",
    "what is the weather like",
    "she sells shells by the shore",
    "that was the best of the lot",
    "call me when you get home",
    "it starts to rain in the east",
    "turn left at the next street",
]
ACCENTS = ["en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-029", "en-gb-x-gbcwmd"]
VARIANTS = [*(f"m{number}" for number in range(1, 8)), *(f"f{number}" for number in range(1, 6))]

Sound = NDArray[np.float64]


def say(text: str, voice: str, draw: np.random.Generator) -> Sound:
    manner = ["-s", str(draw.integers(130, 200)), "-p", str(draw.integers(25, 75))]
    command = ["espeak-ng", "--stdout", "-v", voice, *manner, text]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as file:
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(1 << 20), "<i2")
    loud = np.flatnonzero(abs(samples) > 300)
    return signal.resample_poly(samples[loud[0] : loud[-1]] / 65536, RATE_HZ, rate)


def recording(texts: list[str], voice: str, draw: np.random.Generator) -> tuple[Sound, list[str]]:
    """`texts` with pauses between them, and a line of the table for each keyword."""
    sound, lines = np.zeros(RATE_HZ), []
    for text in texts:
        said = say(text, voice, draw)
        if text in KEYWORDS:
            lines.append(
                f"{len(sound) / RATE_HZ:.3f},{(len(sound) + len(said)) / RATE_HZ:.3f},{text}"
            )
        sound = np.concatenate([sound, said, np.zeros(int(RATE_HZ * draw.uniform(0.6, 0.9)))])
    return sound + draw.normal(0, 0.001, len(sound)), lines


def counts(sound: Sound) -> NDArray[np.int16]:
    return np.round(sound * 32767).astype(np.int16)


def main(folder: Path, count: int) -> None:
    draw = np.random.default_rng(0)
    voices = draw.permutation([f"{accent}+{kind}" for accent in ACCENTS for kind in VARIANTS])
    (folder / "noise").mkdir(parents=True, exist_ok=True)
    for number, voice in enumerate(voices[1 : count + 1]):
        texts = [*KEYWORDS * 4, *draw.choice(WORDS.split(), 14), *draw.choice(PHRASES, 3)]
        sound, lines = recording(list(draw.permutation(texts)), voice, draw)
        wavfile.write(folder / f"voice{number:02}.wav", RATE_HZ, counts(sound))
        (folder / f"voice{number:02}.txt").write_text("\n".join(["start,end,label", *lines, ""]))
    for name, pole in [("hiss", 0), ("fan", 0.9), ("rumble", 0.995)]:
        noise = signal.lfilter([1], [1, -pole], draw.normal(size=10 * RATE_HZ))
        wavfile.write(folder / f"noise/{name}.wav", RATE_HZ, counts(0.1 * noise / noise.std()))
    sound, _ = recording(["yes", "step", "stop"], voices[0], draw)
    counts(sound[RATE_HZ // 4 :]).astype("<i2").tofile(folder / "said.raw")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 70)
