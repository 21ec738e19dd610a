"""Prints the channels, the frames and the number of windows in a capture of counts, as JSON."""

import json
import sys

import numpy as np
import tensorflow as tf

channels, frames, windows = [], [], 0
for record in tf.data.TFRecordDataset(sys.argv[1]):
    features = tf.train.Example.FromString(record.numpy()).features.feature
    if "feedline_capture" in features:
        names = sorted(key for key in features if key.startswith("n"))
        channels = [features[key].bytes_list.value[0].decode() for key in names]
    else:
        counts = np.frombuffer(features["readings"].bytes_list.value[0], "<i2")
        frames += counts.reshape(-1, len(channels)).tolist()
        windows += len(features["window"].int64_list.value) > 0
print(json.dumps({"channels": channels, "frames": frames, "windows": windows}))
