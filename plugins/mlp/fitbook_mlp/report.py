"""The MLP's sheets, charts and method sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from fitbook.plugin import Layout, Report
    from fitbook_mlp import MlpParameters

# The same titles in either language.
_SHEETS = {"raw": "RawData", "test": "TestPreds", "metrics": "Metrics", "parameters": "Parameters", "charts": "Charts"}
_ACTIVATIONS = {"relu": "ReLU"}
_SOLVERS = {"adam": "Adam", "sgd": "SGD", "lbfgs": "L-BFGS"}


def build_report(layout: Layout) -> Report:
    charts = [
        "pred_vs_true",
        layout.chart("residual_hist", name="residuals_hist"),
        "residuals_vs_fitted",
        "residuals_qq",
        "confusion_matrix",
        "class_distribution",
    ]
    chosen = cast("MlpParameters", layout.outcome.job.parameters)
    return layout.report(
        method=_method(layout, chosen),
        sheets=list(_SHEETS),
        titles=_SHEETS,
        charts=charts,
        idle=("learning_rate_init", "early_stopping") if chosen.solver == "lbfgs" else (),
    )


def _method(layout: Layout, chosen: MlpParameters) -> list[str]:
    say, outcome = layout.say, layout.outcome
    *first, last = map(str, chosen.hidden_layers)
    layers = f"hidden layers of {', '.join(first)} and {last}" if first else f"one hidden layer of {last}"
    activation, solver = _ACTIVATIONS.get(chosen.activation, chosen.activation), _SOLVERS[chosen.solver]
    sample = say("row", "一行数据") if outcome.job.kind == "rows" else say("flattened window", "展平后的窗口")
    loss = say("cross-entropy", "交叉熵") if outcome.classes else say("squared error", "平方误差")
    if chosen.solver != "lbfgs":
        rate = f"{chosen.learning_rate_init:g}"
        solver += say(f" (learning rate {rate})", f"（学习率 {rate}）")
    sentences = [
        say(
            f"A multilayer perceptron (MLP), with {layers} units and {activation} activations, mapped each {sample} "
            "to a prediction.",
            f"多层感知机（MLP）以{sample}为输入，隐藏层单元数为 {'、'.join([*first, last])}，激活函数为 {activation}。",
        ),
        say("Its inputs were standardised.", "输入经过标准化。") if chosen.normalize else "",
        say(
            f"It was trained with {solver} on the {loss} plus an L2 penalty of {chosen.alpha:g}, for at most "
            f"{chosen.max_iter} iterations.",
            f"求解器为 {solver}，损失为{loss}加系数为 {chosen.alpha:g} 的 L2 正则项，最多迭代 {chosen.max_iter} 次。",
        ),
    ]
    if outcome.best_epoch is not None:
        sentences.append(
            say(
                f"Early stopping on held-out training samples kept the weights of iteration {outcome.best_epoch}.",
                f"依据从训练数据中留出的样本进行早停，最终保留第 {outcome.best_epoch} 次迭代的权重。",
            )
        )
    return sentences
