"""LSTM training alone, with Keras' own fit or with PyTorch, and a search as a plain loop over fit.

Usage: python plain_training.py keras|torch DATA.csv TARGET TRIALS_JSON
TRIALS_JSON lists the trials: window_size, units, batch_size, epochs, and optionally learning_rate, num_layers,
use_attention and patience. Prints the training seconds and the test RMSE of the trial with the best validation loss.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

DEFAULTS = {"window_size": 12, "units": 64, "batch_size": 32, "epochs": 50, "learning_rate": 1e-3, "num_layers": 1}


def windows(table, target, window):
    count = len(table) - window
    test_start = int(count * 0.8)
    validation_start = int(test_start * 0.8)
    seen = table[: validation_start + window]
    scaled = ((table - seen.mean()) / seen.std(ddof=0)).astype("float32")
    x = scaled.to_numpy()[np.arange(count)[:, None] + np.arange(window)]
    y = scaled[[target]].to_numpy()[window:]
    parts = (slice(0, validation_start), slice(validation_start, test_start), slice(test_start, count))
    return [(x[part], y[part]) for part in parts], seen[target].std(ddof=0)


def with_keras(trial, train, validation):
    import keras
    from keras import layers

    keras.utils.set_random_seed(42)
    units, attends = trial["units"], trial.get("use_attention", False)
    hidden = inputs = keras.Input(train[0].shape[1:])
    for layer in range(1, trial["num_layers"] + 1):
        hidden = layers.Dropout(0.1)(
            layers.LSTM(units, return_sequences=attends or layer < trial["num_layers"])(hidden)
        )
    if attends:
        context = layers.GlobalAveragePooling1D()(layers.MultiHeadAttention(2, 16)(hidden, hidden))
        hidden = layers.Dense(units, activation="relu")(context) + layers.Dense(units, activation="relu")(hidden[:, -1])
        hidden = layers.Dropout(0.1)(hidden)
    model = keras.Model(inputs, layers.Dense(1)(hidden))
    model.compile(keras.optimizers.Adam(trial["learning_rate"]), "mse")
    stop = (
        [keras.callbacks.EarlyStopping(patience=trial["patience"], restore_best_weights=True)]
        if "patience" in trial
        else []
    )
    started = time.perf_counter()
    history = model.fit(
        *train,
        validation_data=validation,
        epochs=trial["epochs"],
        batch_size=trial["batch_size"],
        shuffle=False,
        verbose=0,
        callbacks=stop,
    ).history
    return time.perf_counter() - started, min(history["val_loss"]), lambda x: model.predict(x, verbose=0)


def with_torch(trial, train, validation):
    import torch

    torch.manual_seed(42)
    lstm = torch.nn.LSTM(train[0].shape[2], trial["units"], trial["num_layers"], batch_first=True)
    head = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(trial["units"], 1))
    optimizer = torch.optim.Adam([*lstm.parameters(), *head.parameters()], trial["learning_rate"])

    @torch.no_grad()
    def predict(x):
        head.eval()
        return np.vstack([head(lstm(batch)[0][:, -1]).numpy() for batch in torch.tensor(x).split(256)])

    batches = list(zip(*(torch.tensor(side).split(trial["batch_size"]) for side in train), strict=True))
    started, losses = time.perf_counter(), []
    for _ in range(trial["epochs"]):
        head.train()
        for x, y in batches:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(head(lstm(x)[0][:, -1]), y).backward()
            optimizer.step()
        losses.append(np.mean((predict(validation[0]) - validation[1]) ** 2))
    return time.perf_counter() - started, min(losses), predict


def main(library, path, target, trials):
    table, runs = pd.read_csv(path).select_dtypes("number"), []
    for trial in json.loads(trials):
        (train, validation, test), scale = windows(table, target, (DEFAULTS | trial)["window_size"])
        runs.append((*{"keras": with_keras, "torch": with_torch}[library](DEFAULTS | trial, train, validation), test))
    _, _, predict, (x, y) = min(runs, key=lambda run: run[1])
    rmse = float(scale * np.sqrt(np.mean((predict(x) - y) ** 2)))
    print(json.dumps({"metrics": {"test": {"rmse": rmse}}, "train_seconds": sum(run[0] for run in runs)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
