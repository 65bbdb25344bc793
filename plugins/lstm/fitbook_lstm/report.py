"""The LSTM's sheets, charts and method sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from fitbook.plugin import Layout, Report
    from fitbook_lstm import LstmParameters

_SHEETS = (
    *("raw", "processed", "metrics", "history", "test", "train", "validation"),
    *("confusion", "classes", "parameters", "charts"),
)
_CHARTS = ("pred_vs_true", "confusion_matrix", "pred_comparison", "loss_curve", "residual_hist", "rmse_comparison")
_OPTIMIZERS = {"adam": "Adam", "rmsprop": "RMSprop", "sgd": "SGD", "adagrad": "Adagrad", "adadelta": "Adadelta"}


def build_report(layout: Layout) -> Report:
    chosen = cast("LstmParameters", layout.outcome.job.parameters)
    return layout.report(
        model=layout.say("LSTM + attention", "LSTM + 注意力") if chosen.use_attention else "LSTM",
        method=[*_network(layout, chosen), *_training(layout, chosen)],
        sheets=_SHEETS,
        charts=_CHARTS,
        idle=_idle(layout, chosen),
    )


def _idle(layout: Layout, chosen: LstmParameters) -> list[str]:
    used = {
        ("attention_heads", "attention_key_dim", "attention_dropout"): chosen.use_attention,
        ("lr_drop_factor", "lr_drop_period"): chosen.use_lr_schedule,
        ("cosine_decay",): chosen.cosine_decay and not chosen.use_lr_schedule,
        ("weight_decay",): _decays(layout, chosen),
        ("rho",): chosen.optimizer == "rmsprop",
        ("patience",): chosen.early_stopping,
        ("max_batches",): chosen.max_batches > 0,
        ("loss", "scale_target"): not layout.outcome.classes,
    }
    return [name for names, matters in used.items() if not matters for name in names]


def _decays(layout: Layout, chosen: LstmParameters) -> bool:
    return bool(chosen.weight_decay) or chosen.decays_by_default(layout.outcome.job.settings.anchor != "none")


def _network(layout: Layout, chosen: LstmParameters) -> list[str]:
    say, layers, units = layout.say, chosen.num_layers, chosen.units
    stack = "one unidirectional layer" if layers == 1 else f"{layers} stacked unidirectional layers"
    dropout = (
        say(f", with dropout of {chosen.dropout:g}", f"，Dropout 比例为 {chosen.dropout:g}") if chosen.dropout else ""
    )
    sentences = [
        say(
            f"A long short-term memory (LSTM) network read each window through {stack} of {units} units{dropout}.",
            f"长短期记忆网络（LSTM）以 {layers} 层、每层 {units} 个单元的单向结构读取每个窗口{dropout}。",
        )
    ]
    if chosen.use_attention:
        heads, size = chosen.attention_heads, chosen.attention_key_dim
        sentences.append(
            say(
                f"Self-attention ({heads} {'head' if heads == 1 else 'heads'}, key size {size}) was applied to its "
                "outputs; their average over time and the last hidden state each passed a ReLU layer and were summed.",
                f"其输出序列再经自注意力层（{heads} 个头，键维度为 {size}）处理；注意力输出的时间平均与最后一步的"
                "隐藏状态分别经过一个 ReLU 层后相加。",
            )
        )
    if layout.outcome.job.forecasts:
        sentences.append(
            say(
                "A head with one hidden layer, shared by all steps, joined that state with each step's known inputs "
                "and seasonal summaries.",
                "各预测步共用一个含一个隐藏层的输出网络，将该状态与每一步的已知输入和季节统计量相结合。",
            )
        )
    return sentences


def _loss(layout: Layout, chosen: LstmParameters) -> str:
    say = layout.say
    if layout.outcome.roles.task == "classification":
        return say("the cross-entropy", "交叉熵")
    return {
        "mse": say("the mean squared error", "均方误差"),
        "mae": say("the mean absolute error", "平均绝对误差"),
        "huber": say("the Huber loss", "平滑绝对误差（Huber）"),
    }[chosen.loss]


def _training(layout: Layout, chosen: LstmParameters) -> list[str]:
    say, outcome, loss = layout.say, layout.outcome, _loss(layout, chosen)
    optimizer, rate = _OPTIMIZERS[chosen.optimizer], f"{chosen.learning_rate:g}"
    if chosen.optimizer == "rmsprop":
        optimizer += f" (ρ = {chosen.rho:g})"
    if _decays(layout, chosen):
        optimizer += say(" and decoupled weight decay", "（带解耦权重衰减）")
    schedule = ""
    if chosen.use_lr_schedule:
        factor, period = f"{chosen.lr_drop_factor:g}", chosen.lr_drop_period
        schedule = say(f", multiplied by {factor} every {period} epochs", f"，每 {period} 轮乘以 {factor}")
    elif chosen.cosine_decay:
        schedule = say(", decayed along a cosine", "，并按余弦曲线衰减")
    sentences = [
        say(
            f"It was trained with {optimizer} to minimise {loss}, in batches of {chosen.batch_size} at a learning "
            f"rate of {rate}{schedule}.",
            f"训练使用 {optimizer} 优化器，以{loss}为损失函数，"
            f"批大小为 {chosen.batch_size}，学习率为 {rate}{schedule}。",
        )
    ]
    epochs, most = len(outcome.history), chosen.max_batches
    cap = say(f" of at most {most} batches", f"（每轮至多 {most} 批）") if most else ""
    length = say(f"Training ran for {epochs} {'epoch' if epochs == 1 else 'epochs'}", f"共训练 {epochs} 轮") + cap
    if chosen.early_stopping and outcome.best_epoch is not None:
        watched = say("validation", "验证") if "val_loss" in outcome.history else say("training", "训练")
        sentences.append(
            say(
                f"{length}, under early stopping on the {watched} loss with a patience of {chosen.patience}, and the "
                f"weights of epoch {outcome.best_epoch} were kept.",
                f"{length}，依据{watched}损失早停（容忍 {chosen.patience} 轮），"
                f"最终保留第 {outcome.best_epoch} 轮的权重。",
            )
        )
    else:
        sentences.append(say(f"{length}.", f"{length}。"))
    return sentences
