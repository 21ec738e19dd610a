"""Times tf.signal and librosa from a folder of one-second WAV files to log-mel.

Both work on batches and use every core. Each is timed up to log-mel in memory, and up to
standardised windows on the disk, which is what `feedline build` gives.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import librosa
import numpy as np
import soundfile
import tensorflow as tf
from threadpoolctl import threadpool_limits

PATHS = sorted(str(path) for path in Path(sys.argv[1]).glob("*.wav"))
WEIGHTS = tf.signal.linear_to_mel_weight_matrix(40, 257, 16_000, 125, 7500)
FILTERS = librosa.filters.mel(sr=16_000, n_fft=512, n_mels=40, fmin=125, fmax=7500)


def with_tensorflow(batch: int) -> list[np.ndarray]:
    def read(path: tf.Tensor) -> tf.Tensor:
        return tf.audio.decode_wav(tf.io.read_file(path), 1, 16_000).audio[:, 0]

    def log_mel(clips: tf.Tensor) -> tf.Tensor:
        bins = tf.signal.stft(clips, 480, 320, 512)
        power = tf.square(tf.math.real(bins)) + tf.square(tf.math.imag(bins))
        return tf.math.log(power @ WEIGHTS + 1e-6)

    clips = tf.data.Dataset.from_tensor_slices(PATHS).map(read, tf.data.AUTOTUNE)
    return [np.asarray(rows) for rows in clips.batch(batch).map(log_mel, tf.data.AUTOTUNE)]


def with_librosa(batch: int) -> list[np.ndarray]:
    def log_mel(start: int) -> np.ndarray:
        paths = PATHS[start : start + batch]
        clips = np.stack([soundfile.read(path, dtype="float32")[0] for path in paths])
        bins = librosa.stft(clips, n_fft=512, win_length=480, hop_length=320, center=False)
        return np.log(FILTERS @ (bins.real**2 + bins.imag**2) + 1e-6).swapaxes(1, 2)

    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(log_mel, range(0, len(PATHS), batch)))


def standardise_and_save(batches: list[np.ndarray], path: Path) -> None:
    windows = np.concatenate(batches)
    assert len(windows) == len(PATHS)
    # Summing whole windows first gives NumPy long rows, on which it is several times faster.
    rows = windows.shape[0] * windows.shape[1]
    windows -= np.tile(windows.sum(0).sum(0) / rows, (windows.shape[1], 1))
    deviations = np.sqrt(np.einsum("wrb,wrb->rb", windows, windows).sum(0) / rows)
    windows *= np.tile(1 / deviations, (windows.shape[1], 1))
    with path.open("wb") as file:
        np.save(file, windows)
        file.flush()
        os.fsync(file.fileno())


def seconds(run: Callable[[int], list[np.ndarray]], batch: int) -> tuple[float, float]:
    path, start = Path(sys.argv[1]) / "windows.npy", time.perf_counter()
    batches = run(batch)
    in_memory = time.perf_counter() - start
    standardise_and_save(batches, path)
    on_disk = time.perf_counter() - start
    path.unlink()
    return in_memory, on_disk


for name, run in [("tf.signal", with_tensorflow), ("librosa", with_librosa)]:
    run(16)
    in_memory, on_disk = np.min([seconds(run, batch) for batch in (8, 64) * 3], axis=0)
    print(f"{name} {on_disk:.3f}, of which {in_memory:.3f} to log-mel in memory")
