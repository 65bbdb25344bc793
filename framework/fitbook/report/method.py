"""What was done, in words: the parts of a methods section that hold for every algorithm."""

from __future__ import annotations

from collections.abc import Sequence

from fitbook.report.view import View
from fitbook.report.words import TASK_NAMES, counted, joined, paragraph
from fitbook.wording import Text

_ANCHORS = {
    "last": Text("the last observed value", "最近一期的观测值"),
    "season": Text("the value one season earlier", "上一季节周期同期的值"),
    "profile": Text("the series' typical value at that point of the season", "该序列在季节周期同一位置上的典型值"),
    "linear": Text(
        "a linear autoregression on the window's past target values, fitted on the training samples",
        "以窗口内目标历史值为自变量、在训练样本上拟合的线性自回归",
    ),
}
_BASELINES = {
    "mean": Text("predicts the mean of the training samples", "始终预测训练样本的均值"),
    "most-frequent": Text("predicts the commonest class of the training samples", "始终预测训练样本中最常见的类别"),
    "last-value": Text("repeats the last observed value", "沿用最近一期的观测值"),
    "last-label": Text("repeats the last observed class", "沿用最近一期的类别"),
    "seasonal-naive": Text("repeats the last season", "沿用上一季节周期的值"),
}
_SEARCHES = {
    "grid": Text("a grid search", "网格搜索"),
    "random": Text("a random search", "随机搜索"),
    "tpe": Text("a tree-structured Parzen estimator search", "树结构 Parzen 估计（TPE）搜索"),
}


def facts(view: View) -> tuple[tuple[str, str], ...]:
    outcome, say, settings = view.outcome, view.say, view.settings
    task = say("Forecast", "多步预测") if view.kind == "forecast" else say(TASK_NAMES[outcome.roles.task])
    found = {
        say("Data", "数据"): outcome.table.source and outcome.table.source.name,
        say("Task", "任务"): task,
        say("Rows", "行数"): f"{len(outcome.table.frame):,}",
        say("Series", "序列数"): outcome.roles.series and f"{len(outcome.series_names):,}",
        say("Steps ahead", "预测步数"): view.kind != "rows" and str(settings.horizon),
        say("Test samples", "测试样本数"): outcome.samples.get("test") and f"{outcome.samples['test']:,}",
    }
    return tuple((label, str(value)) for label, value in found.items() if value)


def method(view: View, own: str) -> tuple[str, ...]:
    say = view.say
    return (
        paragraph(say, data(view, view.outcome.job.algorithm.learns), windows(view), split(view)),
        paragraph(say, own, _choices(view), baseline(view)),
    )


def model_sentences(view: View, own: str | Sequence[str] | None) -> str:
    """The algorithm's own sentences, or a plain one, then what the anchor has to do with it."""
    say, title = view.say, view.title
    own = own or say(f"The method used was {title}.", f"所用模型为 {title}。")
    return paragraph(say, *([own] if isinstance(own, str) else own), _anchor(view))


def data(view: View, learns: bool) -> str:
    """A model that does not learn reads nothing but the target."""
    outcome, say, target = view.outcome, view.say, view.target
    rows, series, roles = len(outcome.table.frame), len(outcome.series_names), outcome.roles
    size = say(f"The data held {counted(rows, 'row')}", f"数据共 {rows:,} 行")
    if roles.series:
        size += say(f" in {series:,} series", f"，分属 {series:,} 个序列")
    inputs = joined(say, roles.features if learns else ())
    if view.kind != "rows" and view.settings.target_history:
        inputs = (
            say(f"its own past and from {inputs}", f"{target} 自身的历史值，以及 {inputs}")
            if inputs
            else say("its own past", f"{target} 自身的历史值")
        )
    if view.classifies:
        count = len(outcome.classes)
        aim = say(
            f"The class of {target}, one of {count}, was predicted from {inputs}.",
            f"预测目标为 {target} 的类别（共 {count} 类），输入为 {inputs}。",
        )
    else:
        aim = say(f"The target, {target}, was predicted from {inputs}.", f"预测目标为 {target}，输入为 {inputs}。")
    known = joined(say, outcome.forecast.known if outcome.forecast and learns else ())
    ahead = known and say(f"Inputs treated as known in advance were {known}.", f"视为事先已知的输入有 {known}。")
    return paragraph(say, size + say(".", "。"), aim, ahead)


def windows(view: View) -> str:
    say, window, horizon = view.say, view.settings.window_size or 0, view.settings.horizon
    if view.kind == "rows":
        return say("Each row was one sample.", "每一行作为一个样本。")
    if view.kind == "windows":
        return say(
            f"Each sample was a window of {counted(window, 'step')}, with the target {counted(horizon, 'step')} "
            "after its end.",
            f"每个样本是长度为 {window} 步的滑动窗口，预测目标位于窗口结束后的第 {horizon} 步。",
        )
    how = (
        say("one at a time, each prediction feeding the next", "逐步递归预测（每一步的预测值作为下一步的输入）")
        if view.settings.strategy == "recursive"
        else say("directly, without feeding predictions back", "直接预测（不回代预测值）")
    )
    return say(
        f"From a window of {counted(window, 'step')}, the next {counted(horizon, 'step')} were forecast {how}."
        if horizon > 1
        else f"From a window of {counted(window, 'step')}, the next step was forecast.",
        f"以长度为 {window} 步的窗口为输入，对未来 {horizon} 步进行{how}。",
    )


def split(view: View) -> str:
    if view.kind == "forecast":
        return _backtest(view)
    outcome, say = view.outcome, view.say
    train, validation, test = (outcome.samples.get(part, 0) for part in ("train", "validation", "test"))
    if outcome.in_time_order:
        how = say("in time order", "按时间先后")
    else:
        how = (
            say("at random, stratified by class,", "按类别分层随机") if outcome.stratified else say("at random", "随机")
        )
    middle = say(f", {validation:,} for validation", f"、验证集 {validation:,} 个") if validation else ""
    return say(
        f"The samples were split {how} into {train:,} for training{middle} and {test:,} for testing. "
        "Encoding and scaling were fitted on the training rows alone.",
        f"样本{how}划分为训练集 {train:,} 个{middle}和测试集 {test:,} 个；编码与缩放均只在训练数据上拟合。",
    )


def baseline(view: View) -> str:
    say, name = view.say, view.baseline
    if "test" not in view.outcome.metrics:
        return ""
    rule = say(_BASELINES.get(name, name))
    return say(
        f"A baseline that {rule} was scored on the same test samples.",
        f"作为参照的基线方法{rule}，并在相同的测试样本上评价。",
    )


def _backtest(view: View) -> str:
    say, folds, level = view.say, view.settings.folds, f"{view.settings.level:g}%"
    if "test" not in view.outcome.metrics:
        return say("The model was fitted on all the data, with no backtest.", "模型在全部数据上拟合，未进行回测。")
    count = view.outcome.samples["test"]
    fits = (
        say("a model that had seen nothing after the first of them", "模型未使用第一个起点之后的任何数据")
        if folds == 1
        else say(
            f"models fitted at {folds} points across it, each on earlier data only",
            f"期间共拟合 {folds} 次，每次只用此前的数据",
        )
    )
    return say(
        f"In a backtest, the end of the time line was forecast from every origin in it, by {fits}, which gave "
        f"{counted(count, 'test sample')}. Its errors set conformal {level} intervals for each step. "
        "The model was then fitted again on all the data to forecast the future.",
        f"回测时，从时间轴末段的每个起点分别作出预测，{fits}，共得到 {count:,} 个测试样本，"
        f"并由其误差为每一步构造 {level} 共形预测区间。随后在全部数据上重新拟合模型，对未来作出预测。",
    )


def _anchor(view: View) -> str:
    say, name = view.say, view.settings.anchor
    if not view.anchored:
        return ""
    rule = say(_ANCHORS[name])
    return say(
        f"The model learned the difference between the target and an anchor, namely {rule}; the anchor was added "
        "back to give the prediction.",
        f"模型并不直接预测目标值，而是学习目标值与锚点之差，再加回锚点得到最终预测；锚点为{rule}。",
    )


def _choices(view: View) -> str:
    say, search, sentences = view.say, view.outcome.search, []
    if view.settings.select_features:
        sentences.append(
            say(
                "Inputs that did not help on the validation samples were dropped.", "在验证集上没有帮助的输入已被剔除。"
            )
        )
    if search:
        how, count = say(_SEARCHES.get(search.method, search.method)), len(search.trials)
        sentences.append(
            say(
                f"Its settings were chosen on the validation samples by {how} of {counted(count, 'trial')}; "
                "the test samples were used once, by the winner.",
                f"参数由{how}在验证集上经 {count} 次试验选定；测试集仅用于评价最终选定的模型。",
            )
        )
    return paragraph(say, *sentences)
