"""A multi-layer perceptron on scikit-learn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from fitbook.plugin import Algorithm, InputError, Parameters, Text, hookimpl, param

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from fitbook.plugin import Encoder, Layout, Monitor, Problem, Report, Roles, Samples, Trained


class MlpParameters(Parameters):
    hidden_layers: tuple[int, ...] = param(
        (64, 32),
        Text("Units in each hidden layer.", "各隐藏层的单元数。"),
        min=1,
        search=[(32,), (64, 32), (128, 64), (128, 64, 32)],
    )
    activation: Literal["relu", "tanh", "logistic", "identity"] = param(
        "relu", Text("The hidden layers' activation.", "隐藏层的激活函数。")
    )
    solver: Literal["adam", "lbfgs", "sgd"] = param("adam", Text("The optimiser.", "求解器。"))
    alpha: float = param(0.0001, Text("The L2 penalty.", "L2 正则化系数。"), min=0, search=(1e-5, 1.0), log=True)
    learning_rate_init: float = param(
        0.001, Text("The step size of adam and sgd.", "初始学习率。"), above=0, search=(1e-4, 1e-2), log=True
    )
    max_iter: int = param(500, Text("The most passes over the training rows.", "最大迭代次数。"), min=1)
    normalize: bool = param(True, Text("Standardise the inputs.", "对输入做标准化。"))
    early_stopping: bool | None = param(
        None,
        Text(
            "Stop when a held-out tenth stops improving; by default from 10,000 training rows up.",
            "在留出的十分之一样本上不再改进时停止；默认在训练行数达到 10,000 时启用。",
        ),
    )


@hookimpl
def describe_algorithm() -> Algorithm:
    return Algorithm(
        "mlp",
        Text("Multi-layer perceptron, on rows or flattened windows.", "多层感知机，用于逐行样本或展平的窗口。"),
        MlpParameters,
        title="MLP",
        forecast_defaults={"early_stopping": True, "max_iter": 30, "alpha": 1.0},
        libraries=("scikit-learn",),
    )


@hookimpl
def preprocess(rows: pd.DataFrame, roles: Roles, parameters: MlpParameters) -> Encoder:
    from fitbook.plugin import Encoder

    if not parameters.hidden_layers:
        raise InputError("--hidden-layers needs at least one layer. A valid value is 64,32.")
    return Encoder.fit(rows, roles, "standard" if parameters.normalize else "none")


@hookimpl
def build_model(problem: Problem, parameters: MlpParameters) -> Any:
    from fitbook_mlp import estimator

    return estimator.build(problem, parameters)


@hookimpl
def train(model: Any, training: Samples, problem: Problem, parameters: MlpParameters, monitor: Monitor) -> Trained:
    from fitbook_mlp import estimator

    return estimator.train(model, training, problem, parameters, monitor)


@hookimpl
def build_report(layout: Layout) -> Report:
    from fitbook_mlp import report

    return report.build_report(layout)


@hookimpl
def save_model(model: Any, folder: Path) -> list[Path]:
    from fitbook_mlp import estimator

    return [estimator.save(model, folder)]


@hookimpl
def load_model(folder: Path, problem: Problem, parameters: MlpParameters) -> Any:
    from fitbook_mlp import estimator

    return estimator.load(folder, problem, parameters)
