"""Runs a model on windows as firmware would, and reads its outputs as labels and targets."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import ConfigError
from ._model import Function, Model, shaped
from ._types import Array, Batch


class Stream(NamedTuple):
    """The windows that firmware runs a model on, in order."""

    windows: Array
    # For each window: whether the model's state is reset before it, and whether it is scored.
    resets: Array
    scored: Array


def require_runnable(model: Model, native: _native.Model) -> None:
    if model.source is None:
        raise ConfigError("there is no model to run; give a `.tflite` file or a function")
    remedy = "run it yourself, on the windows of `feed`"
    if callable(model.source) and model.streaming:
        raise ConfigError(f"the state of a function cannot be reset; {remedy}")
    if native.has_state_inputs:
        raise ConfigError(f"{model._path}: the model has inputs for its state; {remedy}")


def predict(
    model: Model, native: _native.Model, stream: Stream, classes: int, targets: int
) -> Batch:
    """The "label" and "target" that `model` gives each window. Outputs are matched by size."""
    if callable(model.source):
        name, outputs = "the function", [_call(model.source, stream.windows)]
    else:
        name = str(model._path)
        outputs = [output[stream.scored] for output in _Interpreter(name, native).run(stream)]

    sizes = [output.shape[1] for output in outputs]
    for_targets = [at for at, size in enumerate(sizes) if size == targets]
    for_labels = [at for at, size in enumerate(sizes) if size == classes > 1]
    if classes == 2 and not for_labels:
        for_labels = [at for at, size in enumerate(sizes) if size == 1]
    used = for_labels + for_targets
    if not used or max(len(for_labels), len(for_targets)) > 1 or len(set(used)) < len(used):
        raise ConfigError(
            f"{name}: outputs of sizes {sizes} cannot be matched with {classes} classes and "
            f"{targets} targets; run the model yourself, on `device_input`"
        )
    predicted = {}
    if for_labels:
        is_logit = model.logit
        if is_logit is None and native.logits:
            is_logit = native.logits[for_labels[0]]
        predicted["label"] = _labels(name, outputs[for_labels[0]], is_logit)
    return predicted | ({"target": outputs[for_targets[0]]} if for_targets else {})


def scorer(
    model: Model, native: _native.Model, shape: tuple[int, int], output: int
) -> Callable[[Array, Array, Array], Array]:
    """A function from the parts of a `Stream`, flat, to the scores in `output`, flat. A model's
    state carries over from one call to the next."""
    source = model.source
    runner = source if callable(source) else _Interpreter(str(model._path), native)

    def score(samples: Array, resets: Array, scored: Array) -> Array:
        windows = shaped(samples, model, shape)
        if isinstance(runner, _Interpreter):
            return runner.run(Stream(windows, resets, scored))[output].astype(np.float32).ravel()
        return _call(runner, windows).astype(np.float32).ravel()

    return score


def _labels(name: str, scores: Array, is_logit: bool | None) -> Array:
    if np.isnan(scores).any():
        raise ConfigError(f"{name}: a score is NaN, so no class is the highest")
    if scores.shape[1] > 1:
        return np.asarray(scores.argmax(axis=1))
    if is_logit is None:
        raise ConfigError(
            f"{name}: nothing shows whether its one score is a logit or a probability; "
            "give `feedline.Model(model, logit=True)`, or `logit=False`"
        )
    return (scores[:, 0] > (0 if is_logit else 0.5)).astype(np.int64)


def _call(function: Function, windows: Array) -> Array:
    """The function's scores, with a row for each window."""
    result: Any = function(windows)
    # NumPy cannot read a PyTorch tensor that has a gradient, or that is on a GPU.
    scores = np.asarray(result.detach().cpu() if hasattr(result, "detach") else result)
    if scores.shape[:1] != (len(windows),) or scores.dtype.kind not in "biuf":
        raise ConfigError(
            f"the function gave {scores.dtype}{list(scores.shape)} for {len(windows)} windows, "
            "and must give scores as [windows, outputs]"
        )
    return scores.reshape(len(windows), -1).astype(np.float64)


class _Interpreter:
    """A `.tflite` file, run as a microcontroller runs it."""

    def __init__(self, path: str, native: _native.Model) -> None:
        self._content, self._is_streaming = Path(path).read_bytes(), native.is_streaming
        self._interpreter = self._start()

    def _start(self) -> Any:  # noqa: ANN401
        try:
            from ai_edge_litert.interpreter import Interpreter, OpResolverType
        except ImportError as error:
            remedy = "a `.tflite` file needs LiteRT: pip install ai-edge-litert"
            raise ImportError(remedy) from error
        # Microcontroller kernels match the reference ones. The optimised ones round differently.
        kernels = OpResolverType.BUILTIN_REF
        fresh = Interpreter(model_content=self._content, experimental_op_resolver_type=kernels)
        fresh.allocate_tensors()
        return fresh

    def run(self, stream: Stream) -> list[Array]:
        """Each output, as floats, with a row for each window."""
        (source,) = self._interpreter.get_input_details()
        results, count = self._interpreter.get_output_details(), len(stream.windows)
        outputs = [np.empty((count, result["shape"].prod()), np.float32) for result in results]
        for row, (window, resets) in enumerate(zip(stream.windows, stream.resets, strict=True)):
            if resets and self._is_streaming:
                # Nothing else resets resource variables.
                self._interpreter = self._start()
            elif resets:
                self._interpreter.reset_all_variables()
            self._interpreter.set_tensor(source["index"], window.reshape(source["shape"]))
            self._interpreter.invoke()
            for output, result in zip(outputs, results, strict=True):
                output[row] = self._interpreter.get_tensor(result["index"]).reshape(-1)
        scales = (result["quantization"] for result in results)
        return [(out - zero) * (by or 1) for out, (by, zero) in zip(outputs, scales, strict=True)]
