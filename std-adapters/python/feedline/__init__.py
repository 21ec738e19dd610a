"""One input pipeline, from a sensor's interrupt to a training batch.

>>> import feedline
>>> data = feedline.build("watch.toml", "out")
>>> x, y = data.arrays("train")
>>> x.shape, y.shape
((189, 100, 6), (189,))

`Loader` reads any TFRecord files, and `Segments` carries a recurrent model's state through long
sequences. `feedline.keras` and `feedline.torch` import their frameworks, and nothing else does.
"""

import importlib
from typing import TYPE_CHECKING

from ._dataset import Dataset, build, open
from ._errors import ConfigError, DataError, DataWarning, Error, FileError, NotFoundError
from ._evaluation import Evaluation
from ._events import Detection, EventFigures, EventReport
from ._feed import Feed
from ._loader import Batches, Loader, Progress, Records
from ._model import Model
from ._native import VERSION
from ._sequences import SegmentBatch, Segments, Sequence

__version__ = VERSION
__all__ = [
    "Batches",
    "ConfigError",
    "DataError",
    "DataWarning",
    "Dataset",
    "Detection",
    "Error",
    "Evaluation",
    "EventFigures",
    "EventReport",
    "Feed",
    "FileError",
    "Loader",
    "Model",
    "NotFoundError",
    "Progress",
    "Records",
    "SegmentBatch",
    "Segments",
    "Sequence",
    "build",
    "open",
]

if TYPE_CHECKING:
    from . import keras as keras
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        if name in ("keras", "torch"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
