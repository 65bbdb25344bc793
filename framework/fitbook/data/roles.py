"""Which column plays which part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from fitbook.data.labels import as_labels
from fitbook.data.limits import MAX_CLASSES
from fitbook.data.names import match_name, quoted
from fitbook.data.stamps import holds_clocks, stamps_of
from fitbook.data.table import Table
from fitbook.errors import InputError, listing
from fitbook.settings import Settings, Task
from fitbook.wording import Text

_CONTRADICTIONS = (
    *(("target", other) for other in ("exclude", "time", "series", "known")),
    *(("exclude", other) for other in ("features", "known", "time", "series")),
    ("time", "series"),
    ("time", "known"),
    ("series", "known"),
)


@dataclass(frozen=True)
class Roles:
    """Names are spelled as in the table. A saved model stores this as JSON."""

    target: str
    task: Task
    features: tuple[str, ...] = ()
    """The inputs, known ones included. Never the target or a time column."""
    categorical: tuple[str, ...] = ()
    """The features that are one-hot encoded."""
    known: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    series: tuple[str, ...] = ()


def choose_roles(table: Table, settings: Settings, *, windows: bool) -> tuple[Roles, list[str]]:
    """The roles that the settings give and the table suggests, with a note for each choice made."""
    named = _named_columns(table, settings)
    target, series, known = named["target"][0], named["series"], named["known"]
    task, notes = _choose_task(table, target, settings.task, target in named["categorical"])
    time = named["time"]
    if not time and not settings.no_time:
        time, time_notes = find_time(table, series, ignored=[*named["exclude"], *known])
        notes += time_notes
    if time and stamps_of(table, time).isna().all():
        raise InputError(f"--time: {quoted(time)} is blank in every row. Name another column, or give --no-time.")

    for name in (*named["features"], *known):
        if table.holds_dates(name) and name not in (*time, *series):
            raise InputError(
                f"The column {name!r} holds dates, which cannot be an input. Name it in --time, or leave it out."
            )
    offered = (*named["features"], *known, *series) if named["features"] else tuple(table.frame.columns)
    taken = {target, *time, *named["exclude"], *(series if windows else ())}
    offered = tuple(name for name in dict.fromkeys(offered) if name not in taken)
    if dates := [name for name in offered if table.holds_dates(name) and name not in series]:
        notes.append(Text(f"Date columns are not inputs: {quoted(dates)}.", f"日期列不作为输入：{quoted(dates)}。"))
    features = tuple(name for name in offered if name not in dates)
    # Asking for a column raises its problem, if it has one.
    is_text = {name: table.column(name).dtype == "str" for name in (*features, *series)}
    categorical = tuple(name for name in features if is_text[name] or name in (*named["categorical"], *series))
    return Roles(target, task, features, categorical, known, time, series), notes


def _named_columns(table: Table, settings: Settings) -> dict[str, tuple[str, ...]]:
    if settings.target is None:
        raise InputError(f"Name the column to predict with --target. Choose from: {listing(table.frame.columns, 12)}.")
    if settings.time and settings.no_time:
        raise InputError("--time and --no-time contradict each other. Give one of them.")
    named: dict[str, tuple[str, ...]] = {"target": (table.find(settings.target),)}
    for option in ("features", "exclude", "categorical", "time", "series", "known"):
        named[option] = _find_all(table, getattr(settings, option))
    for one, other in _CONTRADICTIONS:
        if both := [name for name in named[one] if name in named[other]]:
            raise InputError(f"The column {both[0]!r} is named in both --{one} and --{other}. Take it out of one.")
    return named


def _find_all(table: Table, pieces: Sequence[str]) -> tuple[str, ...]:
    """The columns of a comma-separated option, in which a name that has commas of its own was cut to pieces."""
    columns, rest, found = list(table.frame.columns), [piece for piece in pieces if piece], []
    with_commas = [name for name in columns if "," in name or "，" in name]
    while rest:
        joined = (
            (count, match_name(comma.join(rest[:count]), with_commas)) for count in (4, 3, 2) for comma in (",", ", ")
        )
        count, name = next(((count, name) for count, name in joined if name), None) or (1, table.find(rest[0]))
        found.append(name)
        del rest[:count]
    return tuple(dict.fromkeys(found))


def _choose_task(table: Table, target: str, task: Task | None, categorical: bool) -> tuple[Task, list[str]]:
    if table.holds_dates(target):
        raise InputError(f"The target {target!r} holds dates. Choose a column of numbers or classes with --target.")
    column = table.column(target).dropna()
    is_text = column.dtype == "str"
    distinct = (as_labels(column) if is_text else column).nunique()
    if not distinct:
        raise InputError(f"The target {target!r} is blank in every row. Choose another with --target.")
    if distinct == 1:
        what = "has one class only" if is_text or task == "classification" else "is constant"
        raise InputError(
            f"The target {target!r} {what} ({column.iloc[0]}), so there is nothing to learn. Check --target."
        )
    words = column[pd.to_numeric(column, errors="coerce").isna()] if is_text else column[:0]
    example = f", such as {(words if len(words) else column).iloc[0][:40]!r}" if is_text else ""
    if task == "regression" and is_text:
        raise InputError(
            f"The target {target!r} holds text{example}, and regression needs numbers. "
            "Name marks for blanks with --missing-value, or classify it with --task classification."
        )
    if task == "regression" or (task is None and not (is_text or categorical or distinct == 2)):
        return "regression", []
    mostly_numbers = task is None and not categorical and 0 < len(words) < len(column) / 2 and distinct > 20
    if distinct > MAX_CLASSES or mostly_numbers or distinct == len(column) > 20:
        advice = "name marks for blanks with --missing-value" if is_text else "give --task regression"
        raise InputError(
            f"The target {target!r} has {distinct:,} different values{example}: too many to be classes. "
            f"If they are amounts, {advice}; otherwise choose another --target."
        )
    note = Text(
        f"The target {target!r} was taken as {distinct} classes; --task changes that.",
        f"目标列 {target!r} 按 {distinct} 个类别做分类，可用 --task 更改。",
    )
    return "classification", [] if task else [note]


def find_time(
    table: Table, series: Sequence[str] = (), ignored: Sequence[str] = ()
) -> tuple[tuple[str, ...], list[str]]:
    """The time columns of a table whose user named none."""
    frame = table.frame
    free = [name for name in frame.columns if name not in (*series, *ignored)]
    # A date that many rows lack, such as that of a cancellation, is not the time of a row.
    dated = [name for name in free if table.holds_dates(name) and frame[name].notna().mean() >= 0.8]
    clocks = [name for name in free if holds_clocks(frame[name])] if dated else []
    dated = [name for name in dated if frame[name].nunique() > 1] or (dated if clocks else [])
    if not dated:
        return (), []
    finest = max(dated, key=lambda name: frame[name].nunique())
    if len(dated) > 1:
        in_order = frame[dated].dropna().sort_values([finest, *dated])
        if table.unread_dates & set(dated) or not all(in_order[name].is_monotonic_increasing for name in dated):
            raise InputError(
                f"Several columns hold dates ({quoted(dated)}). Name the time of a row with --time, or give --no-time."
            )
    time: tuple[str, ...] = (finest,)
    dates = table.column(finest).dropna()
    if len(clocks) == 1 and dates.eq(dates.dt.normalize()).all() and frame.duplicated([*series, finest]).mean() > 0.25:
        time = (finest, clocks[0])
    return time, [
        Text(
            f"Rows were put in time order by {quoted(time)}; --time or --no-time changes that.",
            f"各行已按 {quoted(time)} 排定时间顺序，可用 --time 或 --no-time 更改。",
        )
    ]
