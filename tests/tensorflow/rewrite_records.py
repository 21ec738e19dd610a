"""Has TensorFlow write each of these TFRecord files again, with the same records."""

import os
import sys

import tensorflow as tf

for path in sys.argv[1:]:
    with tf.io.TFRecordWriter(f"{path}.new") as writer:
        for records in tf.data.TFRecordDataset(path).batch(1000).as_numpy_iterator():
            for record in records:
                writer.write(record)
    os.replace(f"{path}.new", path)
