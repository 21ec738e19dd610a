"""The snippets of docs/python.md, run as they stand."""

import numpy as np

from support import blocks


def test_every_snippet_runs(beside_watch):
    import keras

    layers = [keras.Input([100, 6]), keras.layers.GlobalAveragePooling1D(), keras.layers.Dense(7)]
    model = keras.Sequential(layers)
    model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    windows, steps, segments = [], [], []
    names = {
        "np": np,
        "model": model,
        "sensor": np.zeros((3, 50, 6)),
        "run_model": windows.append,
        "step": lambda x, label: steps.append(len(x)),
        "recurrent_step": lambda x, state: (segments.append(len(x)), state),
    }
    snippets = blocks("docs/python.md", "python")
    # with_torch/test_adapter.py has the other interpreter's.
    for snippet in (snippet for snippet in snippets if "feedline.torch" not in snippet):
        exec(snippet, names)
    assert (len(windows), steps, sum(segments)) == (2, [64, 64, 61] * 3, 21 * 16)
    assert int(model.optimizer.iterations) == 30 * 6
