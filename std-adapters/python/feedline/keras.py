"""A `Loader` for `keras.Model.fit`, `evaluate` and `predict`. Importing this imports Keras."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import keras

from ._errors import ConfigError
from ._frameworks import calls_in, is_before, require
from ._loader import Loader
from ._types import Array, Batch

__all__ = ["Dataset"]

require(keras, "3.8")


class Dataset(keras.utils.PyDataset):  # type: ignore[misc]
    """Gives `fit` one epoch of `loader` for each pass, so each has a new order.

    >>> import feedline
    >>> train = Dataset(feedline.open("out").batches("train", 64))  # for model.fit(train, epochs=9)
    >>> x, y = train[0]
    >>> len(train), x.shape, y.shape
    (3, (64, 100, 6), (64,))

    `train[i]` is batch `i` of the current epoch, whoever asks. There are no blank rows, even with
    `remainder="pad"`, since Keras's metrics would count them.

    Args:
        loader: Its `first_epoch` is the first that is given, and its `epochs` do not count.
        x: The array that is the model's input. Several names give a dict.
        y: The array that it must predict, or several. By default "label" and "target", if the
            batches have them. Pass "x" for an autoencoder.
        options: Those of `keras.utils.PyDataset`, such as `workers`.
    """

    def __init__(
        self,
        loader: Loader,
        x: str | Sequence[str] = "x",
        y: str | Sequence[str] | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        super().__init__(**options)
        self._loader = loader.replace(remainder="deal") if loader.remainder == "pad" else loader
        self._steps, self._x, self._y = self._loader.steps_per_epoch, x, y
        self._current, self._epochs_begun = self._loader.epoch(loader.first_epoch), 0

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        batch = self._current[index]
        found = [name for name in ("label", "target") if name in batch]
        y = self._y or (found[0] if len(found) == 1 else found)
        return (_pick(batch, self._x), _pick(batch, y)) if y else (_pick(batch, self._x),)

    def on_epoch_begin(self) -> None:
        """Moves to a new order if a pass of training begins. Outside Keras, every call does."""
        name, call, is_probe = _running_call()
        self._check(name, call, is_probe)
        if name in ("evaluate", "predict") or is_probe:
            return
        epoch, initial_epoch = call.get("epoch", 0), call.get("initial_epoch", 0)
        if epoch == initial_epoch > 0:
            self._epochs_begun = initial_epoch
        if (epoch - initial_epoch) % self._epochs_in_a_pass(call) == 0:
            self._current = self._loader.epoch(self._loader.first_epoch + self._epochs_begun)
        self._epochs_begun += 1

    def _epochs_in_a_pass(self, call: dict[str, Any]) -> int:
        """With fewer steps than batches, each of Keras's epochs goes on where the last stopped."""
        if not (steps := call.get("steps_per_epoch") or call.get("steps")):
            return 1
        at_once = call["self"].steps_per_execution
        batches = float(self._steps)
        distribution = keras.distribution.distribution()
        if getattr(distribution, "auto_shard_dataset", False):
            batches /= getattr(distribution, "num_data_shards", 1)
        return max(math.ceil(batches / (math.ceil(steps / at_once) * at_once)), 1)

    def _check(self, name: str | None, call: dict[str, Any], is_probe: bool) -> None:
        has_workers = self.workers > 1 or (self.workers > 0 and self.use_multiprocessing)
        if has_workers and (is_probe or self._epochs_in_a_pass(call) > 1):
            cause = "to build the model" if is_probe else "after fewer steps than there are batches"
            raise ConfigError(
                f"Keras pauses its workers {cause}, and they then repeat some batches and skip "
                "others; set workers=1 and use_multiprocessing=False"
            )
        if has_workers and name == "fit" and is_before(keras, "3.16"):
            raise ConfigError(
                "before 3.16, Keras starts its workers before an epoch has its order, and they "
                "repeat some records and skip others; set workers=1 and use_multiprocessing=False"
            )
        if call.get("shuffle") and self._loader._memory.files.is_compressed():
            raise ConfigError(
                "`fit` asks for batches in random order, and compressed files can be read only "
                "from their start; pass it shuffle=False, and the loader's own shuffle still holds"
            )


def _running_call() -> tuple[str | None, dict[str, Any], bool]:
    """The name and the variables of the innermost `fit`, `evaluate` or `predict`, and whether it
    only wants a batch to build the model with."""
    is_probe = False
    for frame in calls_in("keras"):
        name = frame.f_code.co_name
        if name in ("fit", "evaluate", "predict"):
            return name, frame.f_locals, is_probe
        is_probe |= name.endswith("symbolic_build")
    return None, {}, False


def _pick(batch: Batch, names: str | Sequence[str]) -> Array | Batch:
    try:
        return batch[names] if isinstance(names, str) else {name: batch[name] for name in names}
    except KeyError as name:
        raise ConfigError(f"there is no array {name} among {list(batch)}; set x and y") from None
