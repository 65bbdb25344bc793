"""Puts the task's output layers on an author's encoder, and runs the whole."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from fitbook.samples.samples import Problem, Samples

HEAD_UNITS = 64
_PREDICTION_BATCH = 256
_building = threading.Lock()


class Network:
    """A Keras model whose outputs are values, or logits."""

    def __init__(self, model: Any, classes: int = 0) -> None:
        self.model, self._classes = model, classes
        # cuDNN's recurrent kernels do not run under XLA, and Apple's GPUs have no XLA at all.
        self.compiles = not tf.config.list_physical_devices("GPU") and all(layer.supports_jit for layer in model.layers)
        self._forward = tf.function(self.call, jit_compile=self.compiles, autograph=False)
        self._warming: Future[Any] | None = None

    def call(self, inputs: list[Any], training: bool = False) -> Any:
        return self.model(inputs if len(inputs) > 1 else inputs[0], training=training)

    def warm_up(self, samples: Samples) -> None:
        """Compile prediction on another core, while the training loop compiles on this one."""
        batch = list(map(tf.constant, samples.gather(np.zeros(_PREDICTION_BATCH, dtype=np.int32))))
        self._forward.get_concrete_function(batch)
        pool = ThreadPoolExecutor(1)
        self._warming = pool.submit(self._forward, batch)
        pool.shutdown(wait=False)

    def outputs(self, samples: Samples) -> NDArray[np.float32]:
        """Every batch has one shape, so that it compiles once and a sample's result never depends on the others."""
        if self._warming:
            self._warming.result()
        starts, last = range(0, len(samples), _PREDICTION_BATCH), len(samples) - 1
        batches = (np.minimum(np.arange(start, start + _PREDICTION_BATCH), last) for start in starts)
        return np.concatenate([self._forward(samples.gather(batch)).numpy() for batch in batches])[: len(samples)]

    def predict(self, samples: Samples) -> NDArray[Any]:
        outputs = self.outputs(samples)
        if not self._classes:
            return outputs
        # A sigmoid is a softmax against a logit of zero.
        logits = np.hstack([np.zeros_like(outputs), outputs]) if self._classes == 2 else outputs
        odds = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def build_network(encode: Callable[[Any], Any], problem: Problem) -> Network:
    # Keras draws each layer's seed from Python's generator, which the caller and other threads share.
    with _building:
        state = random.getstate()
        random.seed(problem.seed)
        try:
            return Network(_with_head(encode, problem), problem.classes)
        finally:
            random.setstate(state)


def _with_head(encode: Callable[[Any], Any], problem: Problem) -> Any:
    layers = keras.layers
    windows = keras.Input((problem.window, problem.inputs))
    state = encode(windows)
    # From zero, an anchored model starts as good as its anchor.
    output = layers.Dense(
        problem.classes if problem.classes > 2 else 1,
        kernel_initializer="zeros" if problem.anchored else "glorot_uniform",
    )
    if problem.kind != "forecast":
        return keras.Model(windows, output(state))
    ahead = keras.Input((problem.steps, problem.inputs_ahead))
    # One dense layer on the state joined to each step's inputs, without repeating the state's share for every step.
    joined = layers.Dense(HEAD_UNITS)(ahead) + layers.Dense(HEAD_UNITS, use_bias=False)(state)[:, None]
    return keras.Model([windows, ahead], output(layers.ReLU()(joined))[..., 0])
