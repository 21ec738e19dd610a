"""Trains a small int8 classifier for a recipe with `[detect]`, and says how it will do.

Usage: train_events.py BUILD_FOLDER MODEL.tflite

The models of `gestures` and `c/keywords` were made so. The network has only two-dimensional layers
and a fixed batch, which even the simplest interpreters run.
"""

import sys
from pathlib import Path

import feedline
import keras
import tensorflow as tf

STEPS = 4000


def network(size: int, channels: int, classes: int) -> keras.Model:
    layers = keras.layers
    model = keras.Sequential([layers.Input([size, channels, 1])])
    for kernel in [(5, channels), (5, 1), (5, 1)]:
        model.add(layers.Conv2D(24, kernel, strides=(2, 1), use_bias=False))
        model.add(layers.BatchNormalization(momentum=0.9))
        model.add(layers.ReLU())
    model.add(layers.Flatten())
    model.add(layers.Dropout(0.3))
    # The detector takes probabilities.
    model.add(layers.Dense(classes, activation="softmax"))
    return model


def train(data: feedline.Dataset, output: Path, seed: int = 0) -> None:
    keras.utils.set_random_seed(seed)
    model = network(*data.shape, len(data.labels))
    rate = keras.optimizers.schedules.CosineDecay(0.003, STEPS)
    loss = "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.Adam(rate), loss, steps_per_execution=100)
    x, y = data.arrays("train")
    rows = tf.data.Dataset.from_tensor_slices((x[..., None], y)).shuffle(len(x)).repeat()
    model.fit(rows.batch(64, drop_remainder=True), steps_per_epoch=STEPS, shuffle=False, verbose=0)

    window = keras.Input([*data.shape, 1], batch_size=1, name=data.input_name)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(window, model(window)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    # Those interpreters would use the first of a dense layer's scales for all, and say nothing.
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    windows = data.representative_dataset()
    converter.representative_dataset = lambda: ([x[..., None]] for (x,) in windows())
    output.write_bytes(converter.convert())


if __name__ == "__main__":
    data, output = feedline.open(sys.argv[1]), Path(sys.argv[2])
    train(data, output)
    print(data.evaluate_events(output, "test", false_alarms_per_hour=10))
