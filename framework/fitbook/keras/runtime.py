"""Loads TensorFlow quietly and quickly."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from fitbook.errors import FitbookError

_KERAS_EXTRAS = ("matplotlib", "scipy.signal", "sklearn")
"""Keras imports these if it can, for image galleries, audio files and wrappers: a third of its loading time."""
_loading = threading.Lock()


def load_keras() -> None:
    with _loading:
        _load()


@cache
def _load() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    # oneDNN announces itself on standard error, and compiled code does not use it.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    try:
        with _without_collecting(), _without_extras():
            import tensorflow as tf  # isort: skip
            import keras
    except ImportError as error:
        raise FitbookError(
            f"This algorithm needs TensorFlow, which failed to load ({error}). "
            "Install it with `pip install tensorflow`."
        ) from error
    if keras.backend.backend() != "tensorflow":
        raise FitbookError(f"Keras is set to {keras.backend.backend()}; set KERAS_BACKEND=tensorflow for fitbook.")
    tf.get_logger().setLevel("ERROR")


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The import makes a million objects that live for good; looking for garbage among them doubles its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.freeze()
            gc.enable()


@contextmanager
def _without_extras() -> Iterator[None]:
    """Only under the command line, since a user's own program may want all of Keras."""
    hidden = [name for name in _KERAS_EXTRAS if name not in sys.modules and os.environ.get("FITBOOK_COMMAND")]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
