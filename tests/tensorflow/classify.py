"""Prints the class that an int8 model gives each window in a file of raw int8 windows."""

import sys

import numpy as np
import tensorflow as tf

interpreter = tf.lite.Interpreter(model_path=sys.argv[1])
interpreter.allocate_tensors()
(source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
for window in np.fromfile(sys.argv[2], np.int8).reshape(-1, *source["shape"]):
    interpreter.set_tensor(source["index"], window)
    interpreter.invoke()
    print(interpreter.get_tensor(result["index"]).argmax())
