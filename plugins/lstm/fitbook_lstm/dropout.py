"""Keras' dropout, with a cheaper draw."""

from typing import Any

import keras
import tensorflow as tf


class Dropout(keras.layers.Dropout):  # type: ignore[misc]
    """Left to choose its generator, TensorFlow first scrambles the seed, at a tenth of a small LSTM's step."""

    def call(self, inputs: Any, training: bool = False) -> Any:
        if not training or not self.rate:
            return inputs
        seed = tf.cast(self.seed_generator.next(), tf.int32)
        kept = tf.random.stateless_uniform(tf.shape(inputs), seed, alg="philox") >= self.rate
        return inputs * tf.cast(kept, inputs.dtype) / (1 - self.rate)
