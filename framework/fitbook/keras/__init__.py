"""Training, early stopping, schedules, prediction and saving for any Keras plugin. Importing it loads no TensorFlow."""

from fitbook.keras.algorithm import KerasAlgorithm, KerasParameters

__all__ = ["KerasAlgorithm", "KerasParameters"]
