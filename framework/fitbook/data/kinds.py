"""What a few cells look like, which says how their column is worth trying to read."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from fitbook.data.cells import BOOLEAN, TWO_WAYS, Cells, Mask, matches, plain_forms
from fitbook.data.dates import ISO, look_like_dates
from fitbook.data.numerals import PLAIN, WHOLE, look_like_numbers

WORDS = pa.dictionary(pa.int32(), pa.string())


def look_like_values(cells: Cells) -> Mask:
    """Numbers, dates and booleans, in any spelling."""
    plain = plain_forms(cells)
    return look_like_numbers(plain) | look_like_dates(plain) | matches(plain, BOOLEAN)


def plain_type(sample: Cells) -> Any:
    """The Arrow type that reads these cells as they stand, `WORDS` for text, or None if it takes a closer look."""
    whole = matches(sample, WHOLE)
    if whole.all():
        return pa.int64() if matches(sample, r"-?\d{1,15}").all() else None
    if matches(sample, PLAIN).all():
        return None if (whole | matches(sample, TWO_WAYS)).all() else pa.float64()
    if matches(sample, ISO).all():
        return pa.timestamp("us")
    if matches(sample, BOOLEAN).all():
        return pa.bool_()
    return WORDS if len(sample) > 50 and look_like_values(sample).mean() < 0.3 else None
