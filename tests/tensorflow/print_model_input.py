"""Prints the shape, scale and zero point that TFLite's interpreter finds for a model's input."""

import json
import sys

import tensorflow as tf

(details,) = tf.lite.Interpreter(model_path=sys.argv[1]).get_input_details()
print(json.dumps([details["shape"].tolist(), *details["quantization"]]))
