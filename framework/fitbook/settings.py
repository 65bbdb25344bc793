"""The settings that the host declares. An algorithm adds its own parameters and may change these defaults."""

from typing import Literal

from fitbook.parameters import Parameters, param
from fitbook.wording import Text

Task = Literal["regression", "classification"]
AnchorName = Literal["none", "last", "season", "profile", "linear", "auto"]


class ReadSettings(Parameters):
    sheet: str | None = param(None, Text("The workbook's sheet, by name or number.", "工作表的名称或序号。"))
    encoding: str | None = param(None, Text("The text file's encoding, such as gbk.", "文本文件的编码，如 gbk。"))
    separator: Literal["comma", "semicolon", "tab", "pipe", "space"] | None = param(
        None, Text("What separates a text file's columns.", "文本文件的列分隔符。")
    )
    header_row: int | None = param(
        None, Text("The row that holds the column names, from 1.", "列名所在的行，从 1 起。"), min=1
    )
    missing_value: tuple[str, ...] = param((), Text("Further marks for a missing value.", "其他表示缺失值的标记。"))
    decimal: Literal["point", "comma"] | None = param(
        None, Text("The decimal mark, where 1,234 could be read both ways.", "小数点符号，用于 1,234 有歧义时。")
    )
    day_first: bool | None = param(
        None,
        Text("How to read a date such as 01/02/2024.", "01/02/2024 这类日期是否日在前。"),
        off_flag="--month-first",
    )
    utc_offset: float | None = param(
        None,
        Text("Convert times that carry a zone to UTC plus these hours.", "将带时区的时间换算为 UTC 加该小时数。"),
        min=-24,
        max=24,
    )


class ColumnSettings(Parameters):
    target: str | None = param(None, Text("The column to predict.", "要预测的列。"))
    features: tuple[str, ...] = param(
        (), Text("The input columns; by default all useful ones.", "输入列；默认全部可用列。")
    )
    exclude: tuple[str, ...] = param((), Text("Columns to leave out.", "不使用的列。"))
    categorical: tuple[str, ...] = param((), Text("Number columns that are really categories.", "按类别处理的数值列。"))
    task: Task | None = param(
        None,
        Text("By default a text, boolean or two-valued target is classified.", "默认将文本、布尔或二值目标视为分类。"),
    )
    time: tuple[str, ...] = param(
        (), Text("The time column, or a date and an hour column.", "时间列，或日期列加小时列。")
    )
    no_time: bool = param(False, Text("Ignore dates and keep the file's order.", "忽略日期，保持文件中的顺序。"))
    series: tuple[str, ...] = param((), Text("The columns that tell the series apart.", "区分各序列的列。"))


class SampleSettings(Parameters):
    window_size: int | None = param(
        None, Text("How many past steps a sample holds.", "每个样本包含的历史步数。"), min=1
    )
    horizon: int = param(1, Text("How many steps ahead to predict.", "向前预测的步数。"), min=1)
    anchor: AnchorName = param(
        "none",
        Text("The cheap forecast that the model corrects.", "由模型加以修正的简单预测（锚点）。"),
    )
    season: int | None = param(
        None, Text("Steps in a season; by default from the dates.", "一个季节周期的步数；默认由日期推断。"), min=1
    )
    test_size: float = param(0.2, Text("The share held out for testing, or a count.", "测试集的比例或数量。"), above=0)
    val_size: float = param(
        0.0, Text("The share of the rest held out for validation.", "验证集占其余数据的比例。"), min=0, below=1
    )
    split_window: int | None = param(
        None,
        Text("Split as a window of this size would, to share test rows.", "按此窗口长度划分数据，使测试行一致。"),
        min=1,
    )
    random_state: int = param(42, Text("The seed of all random choices.", "随机种子。"), min=0, max=2**31 - 1)
    importance: bool = param(False, Text("Measure how much each input matters.", "计算各输入的置换重要性。"))
    select_features: bool = param(
        False, Text("Drop the inputs that do not help on validation rows.", "剔除在验证集上没有帮助的输入。")
    )


class RunOnlySettings(Parameters):
    target_history: bool = param(True, Text("Give windows the target's own past.", "窗口中包含目标自身的历史值。"))
    missing: Literal["impute", "drop"] = param(
        "impute", Text("What a row model does with a blank input.", "逐行模型如何处理空白输入。")
    )


class ForecastOnlySettings(Parameters):
    known: tuple[str, ...] = param((), Text("Inputs whose future values are known.", "未来取值已知的输入列。"))
    country: str | None = param(
        None, Text("Add this country's public holidays, such as CN.", "加入该国家的法定节假日，如 CN。")
    )
    strategy: Literal["direct", "recursive"] = param(
        "direct", Text("Predict all steps at once, or feed each one back.", "一次预测所有步，或逐步递归预测。")
    )
    folds: int = param(
        1,
        Text("Refits during the backtest; 0 skips it and the intervals.", "回测中的拟合次数；0 表示不回测、无区间。"),
        min=0,
    )
    level: float = param(
        80.0, Text("The intervals' coverage, in percent.", "预测区间的置信水平（%）。"), min=1, below=100
    )
    show: tuple[str, ...] = param((), Text("The series to chart.", "要绘图的序列。"))


class OutputSettings(Parameters):
    lang: Literal["en", "zh"] | None = param(
        None, Text("The language of the outputs; by default the system's.", "输出的语言；默认跟随系统。")
    )
    export: tuple[str, ...] = param(
        (),
        Text(
            "The exporters to run, or none; by default all that ship.", "要运行的导出器，或 none；默认全部内置导出器。"
        ),
    )
    figure_format: Literal["png", "svg", "pdf"] = param(
        "png", Text("Also write the charts in this format.", "图表的附加文件格式。")
    )
    dpi: int = param(200, Text("The charts' resolution.", "图表分辨率。"), min=50, max=1200)


class WorkerSettings(Parameters):
    jobs: int | None = param(
        None, Text("Fits to run at once; by default one a core.", "同时进行的拟合数；默认每核一个。"), min=1, max=1024
    )
    scheduler: str | None = param(None, Text("The address of a Dask scheduler to fit on.", "Dask 调度器的地址。"))


class Settings(
    WorkerSettings, OutputSettings, ForecastOnlySettings, RunOnlySettings, SampleSettings, ReadSettings, ColumnSettings
):
    """Every host setting. A command accepts all but the other command's own."""


class CompareSettings(Parameters):
    repeats: int = param(
        1, Text("Fit each model with this many seeds.", "每个模型使用的随机种子个数。"), min=1, max=1000
    )


class SearchSettings(Parameters):
    search: Literal["grid", "random", "tpe"] = param("tpe", Text("How trials are chosen.", "搜索方法。"))
    trials: int | None = param(
        None,
        Text("How many settings to try; by default 20, or the whole grid.", "试验次数；默认 20 次或整个网格。"),
        min=1,
    )
    timeout: float | None = param(
        None, Text("Start no trial after this many seconds.", "超过该秒数后不再开始新试验。"), above=0
    )
