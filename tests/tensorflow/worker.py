"""One worker of a TensorFlow cluster on loopback: FOLDER INDEX PORT...

Distributes the train split of the build in FOLDER, sharded by file, and prints the first value
of each window that this worker gets.
"""

import json
import os
import sys

import tensorflow as tf

folder, index, *ports = sys.argv[1:]
sys.path.insert(0, folder)
os.environ["no_grpc_proxy"] = "127.0.0.1"
os.environ["TF_CONFIG"] = json.dumps(
    {
        "cluster": {"worker": [f"127.0.0.1:{port}" for port in ports]},
        "task": {"type": "worker", "index": int(index)},
    }
)
strategy = tf.distribute.MultiWorkerMirroredStrategy()

# With FILE, TensorFlow fails rather than fall back on sharding by record.
options = tf.data.Options()
options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.FILE
windows = __import__("load").load("train").batch(32).with_options(options)

values = []
for x, _ in strategy.experimental_distribute_dataset(windows):
    (local,) = strategy.experimental_local_results(x)
    values += local.numpy()[:, 0, 0].tolist()
print(json.dumps(values))
