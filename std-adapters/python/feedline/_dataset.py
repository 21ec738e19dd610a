"""The folder that `feedline build` writes."""

from __future__ import annotations

import os
import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args, overload

import numpy as np

from . import _calibration, _display, _events, _given, _native
from ._errors import ConfigError, DataError, DataWarning, Error, FileError
from ._evaluation import Evaluation
from ._feed import Feed
from ._loader import Loader
from ._model import AnyModel, as_model, shaped, to_native
from ._prediction import Stream, predict, require_runnable, scorer
from ._sequences import Sequence
from ._types import Array, Batch, Kinds, PathLike, Split

# How many numbers are read at a time when a whole split is gathered.
_NUMBERS_IN_A_BATCH = 1 << 18

_Read = TypeVar("_Read")
_Paths = PathLike | Iterable[PathLike]


@overload
def build(
    recipe: PathLike | Mapping[str, Any],
    folder: PathLike,
    *,
    logs: Mapping[Any, Any] | None = None,
    folds: None = None,
    shards: int | None = None,
    allow: Kinds = (),
) -> Dataset: ...
@overload
def build(
    recipe: PathLike | Mapping[str, Any],
    folder: PathLike,
    *,
    logs: Mapping[Any, Any] | None = None,
    folds: str,
    shards: int | None = None,
    allow: Kinds = (),
) -> dict[str, Dataset]: ...
def build(
    recipe: PathLike | Mapping[str, Any],
    folder: PathLike,
    *,
    logs: Mapping[Any, Any] | None = None,
    folds: str | None = None,
    shards: int | None = None,
    allow: Kinds = (),
) -> Dataset | dict[str, Dataset]:
    """Turns the logs of `recipe` into windows in `folder`, as `feedline build` does.

    `recipe` is a file, or a dict of the same keys whose paths start from the current folder.
    `logs` takes the place of its files: pandas or Polars frames, or dicts of arrays, by name.
    With `folds`, a column or field, it gives a data set for each value, with that value as test.

    What would make the data set wrong is a `DataError`, unless its kind is in `allow`. Other
    findings are a `DataWarning`. `shards` spreads each split over that many files. A failure, or
    Ctrl-C, leaves earlier output as it was.

    >>> build("watch.toml", "out").windows
    {'train': 189, 'test': 63}
    >>> recipe = {"input": {"channels": ["x"]}, "window": {"size": 50, "hop": 50}}
    >>> build(recipe, "tone", logs={"tone": {"x": np.sin(np.arange(200))}}).windows
    {'train': 4}
    """
    source = _given.recipe_keys(recipe) if isinstance(recipe, Mapping) else recipe
    start = Path() if isinstance(recipe, Mapping) else Path(recipe).parent
    given = [] if logs is None else _given.log_columns(logs)
    folders, notes = _native.build(source, folder, shards, _listed(allow), given, folds)
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=2)
    if folds is None:
        return Dataset(folder, start)
    return {value: Dataset(path, start) for value, path in folders}


def open(folder: PathLike, *, recipe_folder: PathLike | None = None) -> Dataset:
    """The data set that was built into `folder`.

    `device_input`, `evaluate` and `sequences` read the logs, whose paths start from the recipe's
    folder. The build says where that is. Give `recipe_folder` if only one of the two has moved.

    >>> open("out").shape
    (100, 6)
    """
    return Dataset(folder, recipe_folder)


def _listed(kinds: Kinds) -> list[str]:
    return [kinds] if isinstance(kinds, str) else list(kinds)


def _paths(paths: _Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


class Dataset:
    """A built data set, from `feedline.build` or `feedline.open`.

    The methods that take a model check it as `feedline export` does, and accept the kinds of
    finding that are in their `allow`.

    Attributes:
        folder: Where it is.
        fingerprint: The lock's fingerprint, which differs if the recipe or the logs do.
        input_name: The name that the model's input must have. It stands for the lock's contract.
        shape: A window's shape: rows, then channels.
        hop: The rows from one window to the next, or None if a trigger starts them.
        rate_hz: The sensor's frames in a second, or None if nothing gives that.
        channels: The names of a window's columns. A band's has its frequency.
        mean: Each channel's mean over the train rows, or as the recipe gives it.
        deviation: The same of its standard deviation. A window holds `(value - mean) / deviation`.
        labels: The names of the classes, by label. Empty if there are none.
        targets: The names of the numbers to predict. Empty if there are none.
        windows: The number of windows in each split that has any.
    """

    def __init__(self, folder: PathLike, recipe_folder: PathLike | None = None) -> None:
        self.folder = Path(folder).absolute()
        self._recipe_folder = None if recipe_folder is None else Path(recipe_folder).absolute()
        self._opened_in = Path.cwd()
        lock = _native.Lock(self.folder / "recipe.lock")
        self.fingerprint, self.input_name = lock.fingerprint, lock.input_name
        self.shape, self.hop, self.rate_hz = lock.shape, lock.hop, lock.rate_hz
        names, means, deviations = zip(*lock.columns, strict=True)
        self.channels: list[str] = list(names)
        self.mean: Array = np.array(means, np.float32)
        self.deviation: Array = np.array(deviations, np.float32)
        self.labels, self.targets = lock.labels, lock.targets
        counts = zip(get_args(Split), lock.windows, strict=True)
        self.windows: dict[Split, int] = {split: count for split, count in counts if count}

    def batches(self, split: Split = "train", size: int = 32, **settings: Any) -> Loader:  # noqa: ANN401
        """A `Loader` of "x", with "label" and "target" if there are such, and these `settings`.

        Train is fully shuffled, and the other splits come in the order of the logs.

        >>> [len(batch["label"]) for batch in open("out").batches("train", 100, seed=7)]
        [100, 89]
        """
        files = self._files(split)
        # Windows were written round-robin, so interleaving all files restores their order.
        settings.setdefault("interleave", len(files))
        settings.setdefault("shuffle", "all" if split == "train" else None)
        return Loader(files, size, **settings)

    def arrays(self, split: Split = "train") -> tuple[Array, Any]:
        """All windows of `split`, in the order of the logs, as `(x, y)`.

        `y` is the labels, or the targets, or a dict of "label" and "target" if there are both, or
        None if there are neither.

        >>> x, y = open("out").arrays("test")
        >>> x.dtype, x.shape, y.shape
        (dtype('float32'), (63, 100, 6), (63,))
        """
        rest = self._gather(split)
        return rest.pop("x"), rest if len(rest) > 1 else next(iter(rest.values()), None)

    def groups(self, split: Split, name: str) -> Array:
        """For each window of `arrays(split)`, the text of the column or field `name` at its start.

        Give it to scikit-learn's `GroupKFold`, so that no subject is on both sides of a fold.
        "file" gives the name of the window's log. The logs are read again.

        >>> open("out").groups("test", "recording").shape
        (63,)
        """
        self._check(split)
        return np.array(self._locked_logs(self._lock()).groups(split, name))

    def representative_dataset(
        self, count: int = 200, *, seed: int = 0
    ) -> Callable[[], Iterator[list[Array]]]:
        """The train windows from which a converter picks its int8 scales.

        They include the extremes of each class, channel and target, even if that takes more than
        `count`. The others are drawn at random, evenly from the classes. The widest come last,
        and beyond 100 windows they repeat, for quantisers that average.

        >>> sample = open("out").representative_dataset()  # for converter.representative_dataset
        >>> next(sample())[0].shape
        (1, 100, 6)
        """
        places = np.array(_calibration.choose(self._in_order("train"), count, seed))
        windows, start = np.empty((len(places), *self.shape), np.float32), 0
        for batch in self._in_order("train"):
            end = start + len(batch["x"])
            here = (start <= places) & (places < end)
            windows[here], start = batch["x"][places[here] - start], end
        return lambda: ([window[None]] for window in windows)

    @cached_property
    def class_windows(self) -> dict[Split, list[int]]:
        """For each split, how many windows each label has."""
        counts = dict[Split, list[int]]()
        for split in self.windows if self.labels else ():
            labels = self._gather(split, ["label:int64"])["label"]
            counts[split] = np.bincount(labels, minlength=len(self.labels)).tolist()
        return counts

    def class_weights(self) -> dict[int, float]:
        """For Keras's `class_weight`: with these, every class that is in train counts alike."""
        counts = self.class_windows.get("train", [])
        even_share = sum(counts) / max(sum(count > 0 for count in counts), 1)
        return {label: even_share / count if count else 0.0 for label, count in enumerate(counts)}

    def device_input(self, split: Split, model: AnyModel, *, allow: Kinds = ()) -> Array:
        """What firmware gives `model` for each window of `split`, byte for byte.

        The logs are read again and go through the device's own code. The order is that of `arrays`.

        >>> windows = open("out").device_input("test", "model.tflite")
        >>> windows.dtype, windows.shape
        (dtype('int8'), (63, 100, 6))
        """
        self._check(split)
        model, lock = as_model(model), self._lock(allow)
        native = to_native(model, lock)
        return shaped(self._locked_logs(lock).device_input(split, native), model, self.shape)

    def captured_input(self, capture: PathLike, model: AnyModel, *, allow: Kinds = ()) -> Array:
        """The windows that a device gave `model` while it wrote `capture`.

        Fails unless the device's checksums are those of this lock and model.
        """
        model, lock = as_model(model), self._lock(allow)
        samples, _, _ = _captured(lock, to_native(model, lock), capture)
        return shaped(samples, model, self.shape)

    def evaluate(
        self,
        model: AnyModel,
        split: Split = "test",
        *,
        capture: PathLike | None = None,
        label: str | None = None,
        allow: Kinds = (),
    ) -> Evaluation:
        """What `model` will score on the device, by running it on the `device_input` of `split`.

        It is a `.tflite` file, whose state is reset where firmware will reset it; a function from
        float32 windows `[n, …]` to scores `[n, outputs]`; or a `feedline.Model` of either.
        With a `capture` it runs on that instead, and `label` may give its true class.

        >>> scores = open("out").evaluate("model.tflite")
        >>> scores.confusion.shape, 0 <= scores.accuracy <= 1
        ((7, 7), True)
        """
        model, lock = as_model(model), self._lock(allow)
        native = to_native(model, lock)
        require_runnable(model, native)
        if label is not None and (capture is None or label not in self.labels):
            raise ConfigError(f"`label` is for a `capture`, and must be one of {self.labels}")
        if capture is None:
            expected = self._gather(split)
            del expected["x"]
            samples, resets, scored = self._locked_logs(lock).device_stream(split, native)
        else:
            (samples, resets, scored), expected = _captured(lock, native, capture), {}
            if label is not None:
                expected["label"] = np.full(len(scored), self.labels.index(label))
        stream = Stream(shaped(samples, model, self.shape), resets, scored)
        predicted = predict(model, native, stream, len(self.labels), len(self.targets))
        return Evaluation(self.labels, self.targets, predicted, expected)

    def evaluate_events(
        self,
        model: AnyModel,
        split: Split = "test",
        *,
        logs: _Paths | Mapping[Any, Any] | None = None,
        annotations: _Paths | Mapping[str, Any] | None = None,
        detect: Mapping[str, Any] | None = None,
        false_alarms_per_hour: float | None = None,
        background: Mapping[str, Any] | None = None,
        allow: Kinds = (),
    ) -> _events.EventReport:
        """What the device will report with `model`: the events found and missed, and false alarms.

        Whole recordings of `split` go through the device's feed, the model and its detector.

        Args:
            model: As for `evaluate`. Its scores must be probabilities.
            split: The split to play, unless `logs` are given.
            logs: Logs that no build has seen: paths or patterns, or tables by their names.
            annotations: The tables of their events, or the keys of an `[annotations]` for them.
                An empty list says that nothing happens in them.
            detect: Keys that replace those of the recipe's `[detect]`.
            false_alarms_per_hour: A budget. The threshold is then chosen on validation.
            background: Noise to play the recordings in, with the keys that `[augment]` has for it.
            allow: The kinds of finding to accept.

        >>> def unsure(windows):
        ...     return [[1 / 7] * 7] * len(windows)
        >>> detect = {"classes": ["ROW"], "threshold": 0.5}
        >>> report = open("out").evaluate_events(unsure, detect=detect)
        >>> report.found, report.missed, report.false_alarms
        (0, 1, 0)
        """
        model, lock = as_model(model), self._lock(allow)
        native = to_native(model, lock)
        require_runnable(model, native)
        if annotations is not None and logs is None:
            raise ConfigError("`annotations` are for `logs`; a split has the recipe's own")
        if annotations is not None and not isinstance(annotations, Mapping):
            annotations = {"files": _paths(annotations)}
        request = {
            "logs": None if logs is None or isinstance(logs, Mapping) else _paths(logs),
            "annotations": annotations,
            "detect": detect,
            "background": background,
            "false_alarms_per_hour": false_alarms_per_hour,
        }
        toml = "".join(f"{key} = {value}\n" for key, value in _given.recipe_keys(request))
        evaluation = _native.EventEvaluation(lock, toml)
        score = scorer(model, native, self.shape, evaluation.output(native))
        if logs is not None:
            evaluation.read_unseen(_given.log_columns(logs) if isinstance(logs, Mapping) else [])
        if logs is None or false_alarms_per_hour is not None:
            self._read_logs(evaluation.read_built)
        parts = evaluation.run(split, native, score)
        for note in parts["warnings"]:
            warnings.warn(note, DataWarning, stacklevel=2)
        return _events.report(parts, self.labels)

    def feed(self, model: AnyModel | None = None, *, allow: Kinds = ()) -> Feed:
        """The recipe as a function from frames to the input of `model`, or else to float windows.

        It needs nothing of the folder but `recipe.lock`.
        """
        return Feed(self._lock(allow), None if model is None else as_model(model))

    def sequences(self, split: Split = "train", *, seed: int | None = None) -> list[Sequence]:
        """The whole recordings of `split`, for `Segments`. A gap starts a new one.

        Each has the rows that windows are cut from as "x", and each row's "label" and "target" if
        there are such. They are in the order of the logs, unless a `seed` shuffles them.

        >>> first = open("out").sequences("train")[0]
        >>> first.key, first.steps["x"].shape, first.steps["label"].shape
        ('watch.csv:0', (500, 6), (500,))
        """
        self._check(split)
        sequences, seen = [], Counter[str]()
        for file, row, values, labels, targets in self._locked_logs(self._lock()).sequences(split):
            steps = {"x": values.reshape(-1, self.shape[1])}
            if self.labels:
                steps["label"] = labels
            if self.targets:
                steps["target"] = targets.reshape(-1, len(self.targets))
            # Augmented copies have their recording's file and row, so number the repeats.
            key = f"{file}:{row}"
            sequences.append(Sequence(f"{key}#{seen[key]}" if seen[key] else key, steps))
            seen[key] += 1
        if seed is not None:
            random.Random(seed).shuffle(sequences)
        return sequences

    def _locked_logs(self, lock: _native.Lock) -> _native.LockedLogs:
        return self._read_logs(lambda folder: _native.LockedLogs(lock, folder))

    def _read_logs(self, read: Callable[[Path], _Read]) -> _Read:
        """Calls `read` with the recipe's folder."""
        if self._recipe_folder is not None:
            return read(self._recipe_folder)
        # The lock has a hash of each log, so a wrong folder cannot pass for the right one.
        errors = []
        for folder in self._likely_recipe_folders():
            try:
                return read(folder)
            except Error as error:
                errors.append(error)
        # An error about changed logs is more informative than one about missing logs.
        likeliest = min(errors, key=lambda error: not isinstance(error, DataError))
        hint = "If the logs are elsewhere, give `open` the `recipe_folder`"
        raise type(likeliest)(f"{likeliest}. {hint}")

    def _likely_recipe_folders(self) -> list[Path]:
        # A build leaves this note unless the recipe was in one of the two folders above it.
        folder, note = self.folder.resolve(), self.folder / ".recipe-folder"
        noted = [(folder / note.read_text("utf-8")).resolve()] if note.is_file() else []
        above = [*folder.parents[:2], *self.folder.parents[:2]]
        return list(dict.fromkeys([*noted, *above, self._opened_in, Path.cwd()]))

    def _lock(self, allow: Kinds = ()) -> _native.Lock:
        lock = _native.Lock(self.folder / "recipe.lock")
        if lock.fingerprint != self.fingerprint:
            raise FileError(f"{self.folder} was built again after it was opened; open it again")
        return lock.allowing(_listed(allow))

    def _check(self, split: Split) -> None:
        if split not in self.windows:
            raise ConfigError(f"{self.folder} has no {split!r} windows, only {list(self.windows)}")

    def _files(self, split: Split) -> list[Path]:
        self._check(split)
        self._lock()
        shards = sorted(self.folder.glob(f"{split}-?????-of-?????.tfrecord"))
        return shards or [self.folder / f"{split}.tfrecord"]

    def _in_order(self, split: Split, features: list[str] | None = None) -> Loader:
        size = max(1, _NUMBERS_IN_A_BATCH // (self.shape[0] * self.shape[1]))
        return self.batches(split, size, shuffle=None, features=features)

    def _gather(self, split: Split, features: list[str] | None = None) -> Batch:
        loader = self._in_order(split, features)
        whole, count, filled = dict[str, Array](), self.windows[split], 0
        for batch in loader:
            start, filled = filled, filled + len(next(iter(batch.values())))
            if filled > count:
                break
            for name, array in batch.items():
                if name not in whole:
                    whole[name] = np.empty((count, *array.shape[1:]), array.dtype)
                whole[name][start:filled] = array
        if filled != count:
            cause = f"the {split} files do not have the {count} windows that the lock counts"
            raise FileError(f"{self.folder}: {cause}; build again")
        return whole

    def __repr__(self) -> str:
        return f"<feedline.Dataset {str(self.folder)!r}: {_display.summary(self)}>"

    def _repr_html_(self) -> str:
        return _display.html(self, self._lock().plot(self._files("train")))


def _captured(
    lock: _native.Lock, model: _native.Model, capture: PathLike
) -> tuple[Array, Array, Array]:
    """The parts of the capture's `Stream`, with its windows flat."""
    stream, notes = model.captured(lock, capture)
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=3)
    return stream
