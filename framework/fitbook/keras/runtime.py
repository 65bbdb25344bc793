"""Loads TensorFlow quietly and quickly."""

import gc
import os
import threading
from functools import cache

from fitbook.errors import FitbookError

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
    collecting = gc.isenabled()
    # The import makes a million objects that live for good; looking for garbage among them doubles its time.
    gc.disable()
    try:
        import tensorflow as tf  # isort: skip
        import keras
    except ImportError as error:
        raise FitbookError(
            f"This algorithm needs TensorFlow, which failed to load ({error}). Install it with `pip install tensorflow`."
        ) from error
    finally:
        if collecting:
            gc.freeze()
            gc.enable()
    if keras.backend.backend() != "tensorflow":
        raise FitbookError(f"Keras is set to {keras.backend.backend()}; set KERAS_BACKEND=tensorflow for fitbook.")
    tf.get_logger().setLevel("ERROR")
