"""The hooks of a Keras algorithm. Its author adds only the network."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from fitbook.descriptors import Algorithm
from fitbook.host.hookspecs import hookimpl
from fitbook.keras.runtime import load_keras
from fitbook.parameters import Parameters, param
from fitbook.wording import Text

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from numpy.typing import NDArray

    from fitbook.data.roles import Roles
    from fitbook.host.training import Monitor, Trained
    from fitbook.keras.network import Network
    from fitbook.samples.encoding import Encoder, Scaling
    from fitbook.samples.samples import Problem, Samples

_WEIGHTS_FILE = "network.weights.h5"


class KerasParameters(Parameters):
    learning_rate: float = param(
        0.001, Text("The optimiser's step size.", "优化器的学习率。"), above=0, search=(1e-4, 1e-2), log=True
    )
    optimizer: Literal["adam", "rmsprop", "sgd", "adagrad", "adadelta"] = param(
        "adam", Text("The optimiser.", "优化器。")
    )
    rho: float = param(0.9, Text("RMSprop's decay rate.", "RMSprop 的衰减率。"), min=0, below=1)
    loss: Literal["mse", "mae", "huber"] = param("mse", Text("The loss in regression.", "回归任务的损失函数。"))
    weight_decay: float | None = param(
        None,
        Text(
            "Shrinks the weights; by default only under an anchor, and in a forecast more on less data.",
            "权重衰减；默认仅在使用锚点时启用，预测任务中数据越少衰减越强。",
        ),
        min=0,
    )
    use_lr_schedule: bool = param(False, Text("Lower the learning rate in steps.", "启用学习率分段衰减。"))
    lr_drop_factor: float = param(0.9, Text("What each step multiplies it by.", "学习率衰减因子。"), above=0, max=1)
    lr_drop_period: int = param(10, Text("Epochs between those steps.", "学习率衰减周期（轮）。"), min=1)
    cosine_decay: bool = param(
        False, Text("Otherwise, lower it smoothly to zero by the last epoch.", "未启用分段衰减时，按余弦曲线衰减至零。")
    )
    epochs: int = param(50, Text("The most passes over the training samples.", "最大训练轮数。"), min=1)
    batch_size: int = param(32, Text("Samples in each update.", "批大小。"), min=1)
    max_batches: int = param(0, Text("The most batches in an epoch; 0 for all.", "每轮最多的批数；0 表示全部。"), min=0)
    scale_method: Literal["standard", "minmax", "none"] = param(
        "standard", Text("How inputs are scaled.", "特征缩放方式。")
    )
    scale_target: bool = param(True, Text("Scale a regression target too.", "同时缩放回归目标。"))
    shuffle_train: bool = param(False, Text("Shuffle the samples in each epoch.", "每轮训练时打乱样本。"))
    early_stopping: bool = param(
        True, Text("Stop when the loss stalls; keep the best weights.", "启用早停并恢复最佳权重。")
    )
    patience: int = param(10, Text("Epochs without improvement before that.", "早停容忍轮数。"), min=1)

    def decays_by_default(self, anchored: bool) -> bool:
        """Decay pulls a network back to its anchor. It is sized for optimisers whose steps are near their rate."""
        return self.weight_decay is None and anchored and self.optimizer in ("adam", "rmsprop")


RUN_DEFAULTS = {"window_size": 12, "val_size": 0.2, "anchor": "linear"}
FORECAST_DEFAULTS = {
    "loss": "mae",
    "learning_rate": 0.005,
    "cosine_decay": True,
    "epochs": 30,
    "batch_size": 128,
    "max_batches": 50,
    "shuffle_train": True,
    "early_stopping": False,
}


class KerasAlgorithm:
    """A plugin object. `encode(windows, parameters)` turns a [batch, step, column] tensor into a [batch, unit] one.

    The output layers, for regression, classes or a forecast, are added to that.
    """

    def __init__(self, algorithm: Algorithm, encode: Callable[[Any, Any], Any]) -> None:
        self._encode = encode
        self._algorithm = algorithm._replace(
            parameters=KerasParameters if algorithm.parameters is Parameters else algorithm.parameters,
            needs_windows=True,
            defaults={**RUN_DEFAULTS, **algorithm.defaults},
            forecast_defaults={**FORECAST_DEFAULTS, **algorithm.forecast_defaults},
            search={"window_size": (4, 48), **algorithm.search},
            thread_safe=True,
            libraries=("tensorflow", "keras", *algorithm.libraries),
        )

    @hookimpl
    def describe_algorithm(self) -> Algorithm:
        return self._algorithm

    @hookimpl
    def preprocess(self, rows: pd.DataFrame, roles: Roles, parameters: KerasParameters) -> Encoder:
        from fitbook.samples.encoding import Encoder

        target: Scaling = "standard" if parameters.scale_method == "none" else parameters.scale_method
        return Encoder.fit(rows, roles, parameters.scale_method, target if parameters.scale_target else "none")

    @hookimpl
    def build_model(self, problem: Problem, parameters: KerasParameters) -> Network:
        load_keras()
        from fitbook.keras.network import build_network

        return build_network(lambda windows: self._encode(windows, parameters), problem)

    @hookimpl
    def train(
        self,
        model: Network,
        training: Samples,
        validation: Samples | None,
        problem: Problem,
        parameters: KerasParameters,
        monitor: Monitor,
    ) -> Trained:
        from fitbook.keras.loop import train

        return train(model, training, validation, problem, parameters, monitor)

    @hookimpl
    def predict(self, model: Network, samples: Samples) -> NDArray[Any]:
        return model.predict(samples)

    @hookimpl
    def save_model(self, model: Network, folder: Path) -> list[Path]:
        model.model.save_weights(folder / _WEIGHTS_FILE)
        return [folder / _WEIGHTS_FILE]

    @hookimpl
    def load_model(self, folder: Path, problem: Problem, parameters: KerasParameters) -> Network:
        # The layers come from the installed plugin and only numbers from the file, so it can bring no code.
        network = self.build_model(problem, parameters)
        network.model.load_weights(folder / _WEIGHTS_FILE)
        return network
