"""The columns of a DataFrame or a Parquet file, which come with types of their own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fitbook.data.cells import from_series, matches, to_cells, trimmed
from fitbook.data.labels import as_labels
from fitbook.data.layout import Body
from fitbook.data.limits import require_memory, require_size, require_width
from fitbook.data.numerals import PLAIN
from fitbook.errors import InputError


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            about = file.metadata
            require_width(about.num_columns)
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            require_size(unpacked, f"Unpacked, {path.name}")
            needed = 3 * max(unpacked, 8 * about.num_rows * about.num_columns)
            require_memory(needed, f"Reading {path.name}", "Keep fewer rows or columns.")
            frame: pd.DataFrame = file.read().to_pandas(date_as_object=False)
            written = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} is damaged or not a Parquet file. Export it again.") from error
    # Arrow restores categories of text only.
    categories = {column["name"] for column in written if column["pandas_type"] == "categorical"}
    return frame.astype({name: "category" for name in frame.columns if str(name) in categories})


def frame_body(frame: pd.DataFrame) -> Body:
    require_width(frame.shape[1])
    if frame.empty:
        raise InputError("The table has no rows." if frame.shape[1] else "The table has no columns.")
    named: list[tuple[str, pd.Series]] = []
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        dated = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex) or values.inferred_type == "date"
        # set_index(drop=False) leaves the column in place.
        if (name is not None and name not in frame.columns) or (name is None and dated):
            named.append(("date" if name is None else str(name), pd.Series(values)))
    for label, column in frame.items():
        parts = label if isinstance(label, tuple) else [label]
        named.append((" ".join(str(part) for part in parts if part is not None), column.reset_index(drop=True)))
    return Body(
        [name for name, _ in named], [typed_column(column) for _, column in named], np.arange(len(frame)) + 1, []
    )


def typed_column(column: pd.Series) -> Any:
    """A Series of one of the table's types, or cells that are still to be read."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = pd.Series(column.cat.categories.array.take(column.cat.codes.to_numpy(), allow_fill=True))
        # Numbers that were declared categories stay categories, written as text or not.
        are_numbers = matches(to_cells(column.cat.categories), PLAIN).all() or values.dtype.kind in "iuf"
        return as_labels(values) if are_numbers else typed_column(values)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas(date_as_object=False)
    if column.dtype in (np.float64, np.int64):
        return column
    kind, has_blanks = column.dtype.kind, column.hasnans
    if kind == "M":
        return column.dt.as_unit("us")
    if kind == "b":
        return column.astype("boolean" if has_blanks else bool)
    if kind == "f" or (kind in "iu" and not column.abs().gt(2**53 if has_blanks else 2**63 - 1).any()):
        return pd.Series(
            column.to_numpy(np.float64, na_value=np.nan) if kind == "f" or has_blanks else column.to_numpy(np.int64)
        )
    if isinstance(column.dtype, pd.StringDtype):
        return trimmed(from_series(column))
    return trimmed(to_cells(column))
