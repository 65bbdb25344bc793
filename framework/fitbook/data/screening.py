"""Inputs that a model cannot learn from: blanks, constants and identifiers."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from fitbook.data.names import named_like_identifier
from fitbook.data.roles import Roles
from fitbook.wording import Text


def useless_features(rows: pd.DataFrame, roles: Roles, chosen: Collection[str]) -> dict[str, str]:
    """A note for each feature to leave out, judged on training rows. One that the user chose is never an identifier."""
    wanted = {*chosen, *roles.known, *roles.series}
    useless: dict[str, str] = {}
    for name in roles.features:
        if reason := _why_useless(name, rows[name], name in wanted):
            useless[name] = Text(f"The column {name!r} was left out: {reason}.", f"未使用列 {name!r}：{reason.zh}。")
    return useless


def _why_useless(name: str, column: pd.Series, wanted: bool) -> Text | None:
    present, distinct = column.count(), column.nunique()
    if not present:
        return Text("it is blank in every training row", "训练行中全为空")
    # A column that is either marked or left blank does tell rows apart, if blanks are a category of their own.
    if distinct == 1 and (present == len(column) or column.dtype != "str"):
        return Text("it is the same in every training row", "训练行中取值恒定")
    if wanted:
        return None
    if is_row_counter(column):
        return Text("it counts the rows (--features keeps it)", "它是行号（可用 --features 保留）")
    is_text = column.dtype == "str"
    all_distinct = distinct == present >= 5 and (is_text or (column.dtype.kind in "if" and not (column % 1).any()))
    if (all_distinct and named_like_identifier(name)) or (is_text and distinct >= max(10, 0.7 * present)):
        return Text("it identifies rows (--features keeps it)", "它是标识符（可用 --features 保留）")
    return None


def is_row_counter(column: pd.Series) -> bool:
    """Whether the column numbers a file's rows. It may be any subset of them, in any order, under their own index."""
    if column.dtype.kind not in "if" or len(column) < 5 or (column % 1 != 0).any() or not column.is_unique:
        return False
    values = column.to_numpy(float)
    if column.index.dtype.kind == "i" and any(np.ptp(values + sign * column.index.to_numpy()) == 0 for sign in (1, -1)):
        return True
    # Measurements packed this densely would repeat. Among few rows they might not, but would not start near zero.
    span = np.ptp(values) + 1
    return bool(
        span <= 2 * len(values) and (len(values) >= 50 or (len(values) >= 10 and 0 <= values.min() <= 1 + span / 3))
    )
