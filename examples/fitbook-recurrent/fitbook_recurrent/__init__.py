"""A GRU and a bidirectional LSTM. Each turns [batch, step, column] windows into a [batch, unit] state."""

from typing import Any

from fitbook.keras import KerasAlgorithm, KerasParameters
from fitbook.plugin import Algorithm, param


class RecurrentParameters(KerasParameters):
    units: int = param(32, "Hidden units.", min=1, search=(16, 128), log=True)
    dropout: float = param(0.1, "The share of the state that is dropped in training.", min=0, below=1)


def encode_gru(windows: Any, parameters: RecurrentParameters) -> Any:
    from keras import layers

    return layers.Dropout(parameters.dropout)(layers.GRU(parameters.units)(windows))


def encode_bilstm(windows: Any, parameters: RecurrentParameters) -> Any:
    from keras import layers

    # Both directions stay inside the window, which ends before the target, so neither looks ahead.
    return layers.Dropout(parameters.dropout)(layers.Bidirectional(layers.LSTM(parameters.units))(windows))


gru = KerasAlgorithm(Algorithm("gru", "Gated recurrent unit network.", RecurrentParameters, title="GRU"), encode_gru)
bilstm = KerasAlgorithm(Algorithm("bilstm", "Bidirectional LSTM.", RecurrentParameters, title="BiLSTM"), encode_bilstm)
