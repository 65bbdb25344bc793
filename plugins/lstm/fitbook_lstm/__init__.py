"""An LSTM on TensorFlow/Keras, with optional self-attention."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fitbook.keras import KerasAlgorithm, KerasParameters
from fitbook.plugin import Algorithm, Text, hookimpl, param

if TYPE_CHECKING:
    from fitbook.plugin import Layout, Report


class LstmParameters(KerasParameters):
    units: int = param(64, Text("Hidden units in each layer.", "LSTM 隐藏单元数。"), min=1, search=(16, 128), log=True)
    num_layers: int = param(1, Text("Stacked LSTM layers.", "LSTM 层数。"), min=1, max=100)
    dropout: float = param(0.1, Text("The share dropped after each layer.", "各层之后的丢弃率。"), min=0, below=1)
    use_attention: bool = param(False, Text("Add multi-head self-attention.", "启用多头注意力。"))
    attention_heads: int = param(2, Text("Attention heads.", "注意力头数。"), min=1, max=256)
    attention_key_dim: int = param(16, Text("The size of each head's keys.", "注意力键的维度。"), min=1, max=4096)
    attention_dropout: float = param(0.0, Text("The share of attention dropped.", "注意力丢弃率。"), min=0, below=1)


def encode(windows: Any, parameters: LstmParameters) -> Any:
    from keras import layers

    from fitbook.plugin import require_memory
    from fitbook_lstm.dropout import Dropout

    units, depth = parameters.units, parameters.num_layers
    weights = 4 * units * (windows.shape[-1] + units * (2 * depth - 1))
    require_memory(32 * weights, "This network", "Lower --units or --num-layers.")
    hidden = windows
    for layer in range(1, depth + 1):
        hidden = layers.LSTM(units, return_sequences=parameters.use_attention or layer < depth)(hidden)
        hidden = Dropout(parameters.dropout)(hidden)
    if not parameters.use_attention:
        return hidden
    attention = layers.MultiHeadAttention(
        parameters.attention_heads, parameters.attention_key_dim, dropout=parameters.attention_dropout
    )
    context = layers.GlobalAveragePooling1D()(attention(hidden, hidden))
    fused = layers.Dense(units, activation="relu")(context) + layers.Dense(units, activation="relu")(hidden[:, -1])
    return Dropout(parameters.dropout)(fused)


class Lstm(KerasAlgorithm):
    @hookimpl
    def build_report(self, layout: Layout) -> Report:
        from fitbook_lstm.report import build_report

        return build_report(layout)


plugin = Lstm(
    Algorithm(
        "lstm",
        Text("Long short-term memory network, with optional attention.", "长短期记忆网络，可选注意力机制。"),
        LstmParameters,
        title="LSTM",
        forecast_defaults={"units": 32, "dropout": 0.0},
    ),
    encode,
)
