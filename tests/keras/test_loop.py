"""The compiled loop against Keras' own `fit`."""

import numpy as np
import pytest

from fitbook.keras import KerasAlgorithm, KerasParameters
from fitbook.plugin import Algorithm, Monitor, Problem, Samples

WINDOW, COLUMNS = 4, 2


def encode(windows, _):
    from keras import layers

    return layers.Dense(6, activation="tanh")(layers.Flatten()(windows))


def recurrent(windows, _):
    from keras import layers

    return layers.LSTM(5)(windows)


def samples_of(count, classes=0, seed=0):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(count + WINDOW - 1, COLUMNS)).astype(np.float32)
    targets = random.integers(classes, size=(count, 1)) if classes else random.normal(size=(count, 1))
    last = np.arange(WINDOW - 1, len(matrix), dtype=np.int32)
    return Samples(matrix, last, WINDOW, targets.astype(np.float32), np.ones((count, 1), np.float32))


def windows_of(samples):
    return np.stack([samples.matrix[start : start + WINDOW] for start in range(len(samples))])


class Training:
    def __init__(self, classes=0, encode=encode, **parameters):
        self.plugin, self.parameters = (
            KerasAlgorithm(Algorithm("net", "A network."), encode),
            KerasParameters(**parameters),
        )
        self.problem = Problem(
            "classification" if classes else "regression", "windows", 0, COLUMNS, WINDOW, classes=classes
        )
        self.network = self.plugin.build_model(self.problem, self.parameters)

    def run(self, training, validation=None, monitor=None):
        return self.plugin.train(
            self.network, training, validation, self.problem, self.parameters, monitor or Monitor()
        )


class Snapshots(Monitor):
    def __init__(self, model):
        self.model, self.weights = model, []

    def epoch(self, *_):
        self.weights.append(self.model.get_weights())


@pytest.mark.parametrize(
    ("classes", "layers", "optimizer", "loss"),
    [
        (0, recurrent, "adam", "mse"),
        (2, encode, "adam", "mse"),
        (3, encode, "adam", "mse"),
        (0, encode, "rmsprop", "huber"),
    ],
)
def test_it_ends_at_the_weights_of_fit_with_step_decay_and_a_short_last_batch(classes, layers, optimizer, loss):
    decay = {"use_lr_schedule": True, "lr_drop_factor": 0.5, "lr_drop_period": 2, "learning_rate": 0.01}
    ours = Training(
        classes, layers, optimizer=optimizer, rho=0.8, loss=loss, epochs=5, batch_size=16, early_stopping=False, **decay
    )
    import keras

    start = ours.network.model.get_weights()
    theirs = keras.models.clone_model(ours.network.model)
    theirs.set_weights(start)
    losses = {
        0: loss,
        2: keras.losses.BinaryCrossentropy(from_logits=True),
        3: keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    }
    theirs.compile(
        keras.optimizers.Adam() if optimizer == "adam" else keras.optimizers.RMSprop(rho=0.8), losses[classes]
    )
    rates, samples = [0.01, 0.01, 0.005, 0.005, 0.0025], samples_of(37, classes)
    schedule = keras.callbacks.LearningRateScheduler(lambda epoch, _: rates[epoch])
    fitted = theirs.fit(windows_of(samples), samples.targets, 16, 5, verbose=0, shuffle=False, callbacks=[schedule])

    history = ours.run(samples).history
    assert [entry["learning_rate"] for entry in history] == pytest.approx(rates)
    assert [entry["loss"] for entry in history] == pytest.approx(fitted.history["loss"], rel=1e-4)
    for mine, expected, first in zip(ours.network.model.get_weights(), theirs.get_weights(), start, strict=True):
        np.testing.assert_allclose(mine, expected, atol=2e-5)
        assert np.abs(mine - first).max() > 1e-4


@pytest.mark.parametrize(
    ("watched", "patience", "parameters"),
    [
        ("val_loss", 3, {"learning_rate": 0.03}),
        ("val_loss", 99, {"learning_rate": 0.03}),
        ("loss", 3, {"learning_rate": 0.8}),
    ],
    ids=["stops", "epochs run out", "no validation rows"],
)
def test_early_stopping_restores_the_best_epochs_weights(watched, patience, parameters):
    training = Training(epochs=40, batch_size=8, patience=patience, **parameters)
    model, validation = training.network.model, samples_of(30, seed=1) if watched == "val_loss" else None
    snapshots = Snapshots(model)
    trained = training.run(samples_of(40), validation, snapshots)
    curve = [entry[watched] for entry in trained.history]
    best = int(np.argmin(curve))
    assert trained.best_epoch == best + 1 < len(curve) == min(best + 1 + patience, 40)
    for restored, expected in zip(model.get_weights(), snapshots.weights[best], strict=True):
        np.testing.assert_array_equal(restored, expected)
    if validation is not None:
        errors = np.asarray(model(windows_of(validation))) - validation.targets
        assert np.mean(errors**2) == pytest.approx(curve[best], rel=1e-4)
