"""The one spelling of a category, a class or a series key."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def as_labels(column: pd.Series) -> pd.Series:
    """Text that does not depend on how a file happened to be typed: 1, 1.0 and "1" all give "1". Blanks stay blank."""
    codes, distinct = pd.factorize(column)
    if isinstance(distinct, pd.DatetimeIndex):
        text = pd.Series(distinct.strftime("%Y-%m-%d %H:%M:%S")).str.removesuffix(" 00:00:00")
    else:
        # Adding zero turns -0.0 into 0.0.
        text = pd.Series(distinct + 0.0 if distinct.dtype.kind == "f" else distinct).astype("str")
        text = text.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
        text = text.mask(text.str.lower().isin(["true", "false"]), text.str.capitalize())
    return pd.Series(text.array.take(codes, allow_fill=True), index=column.index, name=column.name, dtype="str")


def sorted_labels(labels: Iterable[str]) -> list[str]:
    """In numerical order when all are numbers, and otherwise as text."""
    ordered = sorted(labels)
    try:
        return ordered if any(math.isnan(float(label)) for label in ordered) else sorted(ordered, key=float)
    except ValueError:
        return ordered


def key_ranks(columns: Sequence[pd.Series], length: int) -> NDArray[np.intp]:
    """Each row's place among the sorted distinct keys that the columns spell together; -1 where one is blank."""
    ranks, blank = np.zeros(length, dtype=np.intp), np.zeros(length, dtype=bool)
    for column in columns:
        codes, distinct = pd.factorize(as_labels(column))
        places = np.append(pd.Index(sorted_labels(distinct)).get_indexer(distinct), 0)
        blank |= codes < 0
        ranks = pd.factorize(ranks * len(places) + places[codes], sort=True)[0]
    ranks[~blank] = pd.factorize(ranks[~blank], sort=True)[0]
    ranks[blank] = -1
    return ranks
