"""The order of the rows, for models that take one row at a time."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.labels import key_ranks
from fitbook.data.roles import Roles
from fitbook.data.screening import is_row_counter
from fitbook.data.stamps import stamps_of
from fitbook.data.table import Table
from fitbook.wording import Text


def row_order(table: Table, roles: Roles) -> tuple[NDArray[np.intp], list[str]]:
    """Positions of the rows in time order, whatever their order in the file; the file's order if there is no time."""
    frame = table.frame
    if not roles.time:
        return np.arange(len(frame)), []
    stamps = stamps_of(table, roles.time)
    keys = [stamps.to_numpy(), key_ranks([table.column(name) for name in roles.series], len(frame))]
    if pd.DataFrame(dict(enumerate(keys))).duplicated().any():
        # Ties go by a hash: sorted by value, the rows of a day that is split would be split by that value.
        # A row counter is no content, since a file sorted the other way may be numbered afresh.
        inputs = [name for name in sorted(roles.features) if name in frame and not is_row_counter(frame[name])]
        for names in (inputs, [roles.target] if roles.target in frame else []):
            keys += [pd.util.hash_pandas_object(frame[names], index=False).to_numpy()] if names else []
    order, blank = np.lexsort(keys[::-1]), stamps.isna().to_numpy()
    return order[~blank[order]], blank_time_notes(int(blank.sum()))


def blank_time_notes(count: int) -> list[str]:
    return (
        [Text(f"Rows with a blank time were left out: {count:,}.", f"已略去 {count:,} 个时间为空的行。")]
        if count
        else []
    )
