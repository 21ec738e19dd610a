"""Trains a small int8 classifier on rows of features, such as log-mel or bands.

Usage: train.py BUILD_FOLDER MODEL.tflite [SEED]
"""

import runpy
import sys
from pathlib import Path

import tensorflow as tf


def main(folder: Path, output: Path, seed: int) -> None:
    tf.keras.utils.set_random_seed(seed)
    built = runpy.run_path(str(folder / "load.py"))
    train = built["load"]("train").cache().shuffle(10_000)

    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [
            layers.Input(built["SHAPE"], name=built["INPUT_NAME"]),
            layers.Conv1D(32, 3, strides=2, padding="same", activation="relu"),
            layers.Conv1D(32, 5, strides=2, padding="same", activation="relu"),
            layers.Conv1D(32, 5, padding="same", activation="relu"),
            layers.GlobalMaxPooling1D(),
            layers.Dropout(0.2),
            layers.Dense(len(built["LABELS"])),
        ]
    )
    model.compile("adam", tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(train.batch(16), epochs=60, shuffle=False, verbose=0)

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    # These windows decide the input's scale and zero point, which `feedline export` reads.
    converter.representative_dataset = lambda: ([x] for x, _ in train.take(200).batch(1))
    output.write_bytes(converter.convert())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0)
