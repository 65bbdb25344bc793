"""The training loop. A whole epoch is one compiled call, which spares Keras' cost for each batch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from fitbook.data.limits import require_memory
from fitbook.errors import InputError
from fitbook.host.training import Monitor, Trained
from fitbook.keras.algorithm import KerasParameters
from fitbook.keras.network import Network
from fitbook.samples.samples import Problem, Samples

Loss = Callable[[Any, Any], Any]
_PADDING = -1
_DECAY, _DECAY_HORIZONS, _MOST_DECAY = 1.5, 5000, 10.0
"""A forecast's weight decay at this many whole horizons of training targets, and its limit with fewer."""
_RUN_DECAY = 0.3
_MOST_SHRINKAGE = 0.05


def train(
    network: Network,
    training: Samples,
    validation: Samples | None,
    problem: Problem,
    parameters: KerasParameters,
    monitor: Monitor,
) -> Trained:
    model, loss = network.model, _loss(problem, parameters)
    epochs = problem.epochs or parameters.epochs
    stops_early = parameters.early_stopping and not problem.epochs
    batch_size = min(parameters.batch_size, len(training))
    _require_room(model, batch_size)
    run_epoch = _epoch_function(network, training, loss, _optimizer(problem, parameters, len(training)))
    network.warm_up(training)
    history: list[dict[str, float]] = []
    best, best_epoch, best_weights = math.inf, 0, None
    for epoch, batches in zip(
        range(epochs), _epochs(len(training), batch_size, parameters, problem.seed), strict=False
    ):
        rates = _learning_rates(parameters, epoch, epochs, len(batches))
        entry = {"loss": float(run_epoch(batches, rates))}
        if validation is not None:
            losses = loss(validation.targets, network.outputs(validation))
            entry["val_loss"] = float(np.average(losses, weights=validation.weights))
        if not all(map(math.isfinite, entry.values())):
            raise InputError(
                f"The loss stopped being a number in epoch {epoch + 1}. Lower --learning-rate "
                f"(now {parameters.learning_rate:g}), and keep --scale-method standard and --scale-target."
            )
        history.append(entry | {"learning_rate": float(rates[0])})
        monitor.epoch(epoch + 1, epochs, entry["loss"], entry.get("val_loss"))
        if stops_early and (watched := entry.get("val_loss", entry["loss"])) < best:
            best, best_epoch, best_weights = watched, epoch + 1, model.get_weights()
        elif stops_early and epoch + 1 - best_epoch >= parameters.patience:
            break
    if best_weights is not None:
        model.set_weights(best_weights)
    return Trained(network, history, best_epoch or None)


def _epoch_function(network: Network, samples: Samples, loss: Loss, optimizer: Any) -> Callable[..., Any]:
    variables = network.model.trainable_weights
    optimizer.build(variables)

    def run(data: dict[str, Any], batches: Any, rates: Any) -> Any:
        def update(number: Any, loss_sum: Any, weight_sum: Any) -> tuple[Any, Any, Any]:
            batch = batches[number]
            # The short last batch is padded, with no weight, so that it needs no program of its own.
            real = tf.cast(batch != _PADDING, tf.float32)[:, None]
            batch = tf.where(batch != _PADDING, batch, batch[0])
            weights = tf.gather(data["weights"], batch) * real
            inputs = samples.gather(batch, data, tf.gather)
            with tf.GradientTape() as tape:
                outputs = network.call(inputs, training=True)
                total = tf.reduce_sum(loss(tf.gather(data["targets"], batch), outputs) * weights)
                mean = total / (tf.reduce_sum(real) * samples.steps) + sum(network.model.losses)
            optimizer.learning_rate.assign(rates[number])
            optimizer.apply(tape.gradient(mean, variables), variables)
            return number + 1, loss_sum + total, weight_sum + tf.reduce_sum(weights)

        _, loss_sum, weight_sum = tf.while_loop(lambda number, *_: number < rates.shape[0], update, (0, 0.0, 0.0))
        return loss_sum / weight_sum

    arrays = samples.arrays | {"targets": samples.targets, "weights": samples.weights}
    data = {name: tf.convert_to_tensor(array) for name, array in arrays.items()}
    compiled = tf.function(run, jit_compile=network.compiles, autograph=False)
    return lambda batches, rates: compiled(data, batches, rates)


def _epochs(count: int, batch_size: int, parameters: KerasParameters, seed: int) -> Iterator[NDArray[np.int32]]:
    """Each epoch's [batch, sample] indices. An epoch cut short by `max_batches` leaves the rest to the next."""
    generator = np.random.default_rng(seed)
    whole = math.ceil(count / batch_size)
    length = min(parameters.max_batches or whole, whole)
    waiting = np.empty((0, batch_size), dtype=np.int32)
    while True:
        if len(waiting) < length:
            order = np.full(whole * batch_size, _PADDING, dtype=np.int32)
            order[:count] = generator.permutation(count) if parameters.shuffle_train else np.arange(count)
            waiting = np.vstack([waiting, order.reshape(whole, batch_size)])
        yield waiting[:length]
        waiting = waiting[length:]


def _learning_rates(parameters: KerasParameters, epoch: int, epochs: int, batches: int) -> NDArray[np.float32]:
    factor = np.ones(batches)
    if parameters.use_lr_schedule:
        factor *= parameters.lr_drop_factor ** (epoch // parameters.lr_drop_period)
    elif parameters.cosine_decay:
        factor = (1 + np.cos(np.pi * (epoch + np.arange(batches) / batches) / epochs)) / 2
    return np.asarray(parameters.learning_rate * factor, dtype=np.float32)


def _optimizer(problem: Problem, parameters: KerasParameters, samples: int) -> Any:
    own = {"rho": parameters.rho} if parameters.optimizer == "rmsprop" else {}
    decay = parameters.weight_decay
    if parameters.decays_by_default(problem.anchored):
        decay = min(_usual_decay(problem, samples), _MOST_SHRINKAGE / parameters.learning_rate)
    config = {"learning_rate": parameters.learning_rate, "weight_decay": decay or None, **own}
    return keras.optimizers.get({"class_name": parameters.optimizer, "config": config})


def _usual_decay(problem: Problem, samples: int) -> float:
    if problem.kind != "forecast":
        return _RUN_DECAY
    # Series share their dates and horizons overlap, so a forecast has far fewer lessons than samples.
    return min(_DECAY * math.sqrt(_DECAY_HORIZONS * problem.steps / samples), _MOST_DECAY)


def _loss(problem: Problem, parameters: KerasParameters) -> Loss:
    """[sample, step] targets and a model's outputs give [sample, step] losses."""
    if problem.classes > 2:
        return lambda codes, logits: keras.losses.sparse_categorical_crossentropy(codes[:, 0], logits, True)[:, None]
    if problem.classes:
        return lambda codes, logits: keras.losses.binary_crossentropy(codes, logits, from_logits=True)[:, None]
    function = keras.losses.get(parameters.loss)
    return lambda targets, outputs: function(targets[..., None], outputs[..., None])


def _require_room(model: Any, batch_size: int) -> None:
    # Weights, gradients and two moments; and what a recurrent layer keeps of each step for its gradient.
    widest = max(weight.shape[-1] for weight in model.weights if weight.shape)
    needed = 4 * (4 * model.count_params() + 3 * batch_size * model.inputs[0].shape[1] * widest)
    require_memory(needed, "Training this network", "Lower --batch-size, --window-size or the network's size.")
