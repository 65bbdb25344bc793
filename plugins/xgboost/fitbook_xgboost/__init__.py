"""Gradient-boosted trees on XGBoost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from fitbook.plugin import Algorithm, Parameters, Text, hookimpl, param

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import NDArray

    from fitbook.plugin import Layout, Monitor, Problem, Report, Samples, Trained

_MODEL_FILE = "trees.ubj"


class XgboostParameters(Parameters):
    n_estimators: int = param(300, Text("The most boosting rounds.", "最大提升轮数。"), min=1)
    learning_rate: float = param(
        0.05, Text("How much each tree counts.", "学习率。"), above=0, max=1, search=(0.02, 0.3), log=True
    )
    max_depth: int = param(6, Text("The depth of each tree.", "树的最大深度。"), min=1, max=30, search=(2, 9))
    min_child_weight: float = param(
        1.0, Text("The least weight in a leaf.", "叶节点的最小样本权重。"), min=0, search=(1.0, 100.0), log=True
    )
    subsample: float = param(0.8, Text("The share of rows that a tree sees.", "每棵树的行采样比例。"), above=0, max=1)
    colsample_bytree: float = param(
        0.8, Text("The share of columns that a tree sees.", "每棵树的列采样比例。"), above=0, max=1
    )
    reg_lambda: float = param(1.0, Text("The L2 penalty on leaf values.", "叶节点取值的 L2 正则化系数。"), min=0)
    max_bin: int = param(256, Text("The most bins that an input is cut into.", "每个输入的最大分箱数。"), min=2)
    loss: Literal["mse", "mae"] = param("mse", Text("The loss in regression.", "回归任务的损失函数。"))
    patience: int = param(
        30,
        Text("With validation rows, rounds without improvement before it stops.", "有验证集时的早停容忍轮数。"),
        min=1,
    )


@hookimpl
def describe_algorithm() -> Algorithm:
    return Algorithm(
        "xgboost",
        Text("Gradient-boosted trees, on rows or flattened windows.", "梯度提升树，用于逐行样本或展平的窗口。"),
        XgboostParameters,
        title="XGBoost",
        defaults={"anchor": "linear"},
        forecast_defaults={
            "loss": "mae",
            "n_estimators": 120,
            "learning_rate": 0.1,
            "min_child_weight": 20,
            "subsample": 1.0,
            "colsample_bytree": 0.5,
            "max_bin": 64,
        },
        libraries=("xgboost", "xgboost-cpu"),
    )


@hookimpl
def build_model(problem: Problem, parameters: XgboostParameters) -> dict[str, Any]:
    """XGBoost makes its model as it trains, so until then a model is its configuration."""
    ours = ("n_estimators", "loss", "patience")
    config = {name: value for name, value in parameters.values().items() if name not in ours} | {"seed": problem.seed}
    if problem.classes:
        return config | {"objective": "multi:softprob", "num_class": problem.classes}
    return config | ({"base_score": 0.0} if problem.anchored else {})


@hookimpl
def train(
    model: dict[str, Any],
    training: Samples,
    validation: Samples | None,
    problem: Problem,
    parameters: XgboostParameters,
    monitor: Monitor,
) -> Trained:
    from fitbook_xgboost import boosting

    return boosting.train(model, training, validation, problem, parameters, monitor)


@hookimpl
def predict(model: Any, samples: Samples) -> NDArray[Any]:
    predicted: NDArray[Any] = model.inplace_predict(samples.x)
    return predicted


@hookimpl
def build_report(layout: Layout) -> Report:
    outcome = layout.outcome
    trees, depth = outcome.best_epoch or len(outcome.history), outcome.job.values()["max_depth"]
    return layout.report(
        method=layout.say(
            f"The model is gradient-boosted trees (XGBoost): {trees} rounds of trees at most {depth} levels deep.",
            f"模型为梯度提升树（XGBoost），共 {trees} 轮，树的最大深度为 {depth}。",
        )
    )


@hookimpl
def save_model(model: Any, folder: Path) -> list[Path]:
    # Through bytes, so that the folder's name need not suit XGBoost's own file handling.
    (folder / _MODEL_FILE).write_bytes(model.save_raw("ubj"))
    return [folder / _MODEL_FILE]


@hookimpl
def load_model(folder: Path) -> Any:
    from xgboost import Booster

    return Booster(model_file=bytearray((folder / _MODEL_FILE).read_bytes()))
