"""One note for each kind of decision made in reading values, however many columns it concerns."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from fitbook.data.names import quoted
from fitbook.wording import Text

_WORDING = {
    "missing": ("These marks were read as blanks: {}.", "以下标记已按缺失值处理：{}。"),
    "none": (
        "Among words, None was kept as a category in {}; --missing-value None makes it a blank.",
        "{} 为文本列，其中的 None 按类别保留；如表示缺失，请加 --missing-value None。",
    ),
    "infinite": ("Infinities were read as blanks in {}.", "{} 中的无穷大已按缺失值处理。"),
    "decimal comma": ("The comma was read as the decimal mark in {}.", "{} 中的逗号已按小数点读取。"),
    "thousands": (
        "The comma was read as a thousands separator in {}; --decimal changes that.",
        "{} 中的逗号已按千位分隔符读取，可用 --decimal 更改。",
    ),
    "percent": ("Percentages were read as fractions (5% is 0.05) in {}.", "{} 中的百分数已换算为小数（5% 即 0.05）。"),
    "suffix": ("Suffixes such as K, M and 万 were multiplied out in {}.", "{} 中的 K、M、万、亿等单位已换算为数值。"),
    "digits": (
        "Codes were kept as text, with every digit and leading zero, in {}.",
        "{} 中的编码按文本保留，含前导零。",
    ),
    "mixed": (
        "Columns that mix numbers with words were read as text, unless --missing-value names the words: {}.",
        "以下列混有数字和文字，已按文本读取（可用 --missing-value 将这些文字设为缺失值）：{}。",
    ),
    "case": (
        "Labels that differ only in letter case or width were kept apart in {}.",
        "{} 中仅大小写或全半角不同的标签按不同类别处理。",
    ),
    "number dates": ("Numbers were read as dates in {}.", "{} 中的数字已按日期读取。"),
    "dmy": ("Dates were read day first in {}.", "{} 中的日期按“日/月/年”读取。"),
    "mdy": ("Dates were read month first in {}.", "{} 中的日期按“月/日/年”读取。"),
    "ymd": ("Dates were read year first in {}.", "{} 中的日期按“年/月/日”读取。"),
    "zone": ("Times were put on one clock, without their zones, in {}.", "{} 中的时间已去除时区并统一时钟。"),
}


class Remarks:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {kind: {} for kind in _WORDING}
        self.conventions: defaultdict[str, set[Any]] = defaultdict(set)
        """For each setting, the values that columns turned out to need."""

    def add(self, kind: str, *subjects: str) -> None:
        self._subjects[kind].update(dict.fromkeys(subjects))

    def notes(self) -> list[str]:
        return [
            Text(*(wording.format(quoted(subjects)) for wording in _WORDING[kind]))
            for kind, subjects in self._subjects.items()
            if subjects
        ]
