"""Numbers as people write them: 1,234.5, 1.234,5, (12), 5%, $3, 1.2K, 3万."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitbook.data.cells import Cells, Mask, groups, matches, to_floats, to_mask

WHOLE = r"-?(?:0|[1-9]\d*)"
PLAIN = rf"{WHOLE}(?:\.\d+)?(?:[eE][-+]?\d+)?"

_INFINITY = r"(?i)[-+]?(?:inf|infinity|∞)"
_POWERS = {
    "%": -2,
    "‰": -3,
    "k": 3,
    "K": 3,
    "M": 6,
    "B": 9,
    "千": 3,
    "万": 4,
    "百万": 6,
    "千万": 7,
    "亿": 8,
    "万亿": 12,
    "萬": 4,
    "百萬": 6,
    "千萬": 7,
    "億": 8,
}
_CURRENCY = r"(?:(?:US|HK|NT|[ACRS])?\p{Sc}|USD|EUR|GBP|CNY|RMB|CHF|JPY|PLN|SEK|NOK|DKK|CZK|zł|kr|Kč|元|美元)"
_DIGITS = {
    "point": r"(?:\d+|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+",
    "comma": r"(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d+)?|,\d+",
}


def _pattern(digits: str) -> str:
    return (
        rf"(?P<before>[-+]? ?{_CURRENCY}? ?[-+]?|{_CURRENCY}? ?\( ?{_CURRENCY}?) ?(?P<digits>{digits})"
        rf"(?:[eE](?P<exponent>[-+]?\d{{1,3}})| ?(?P<suffix>{'|'.join(_POWERS)}))? ?{_CURRENCY}?(?P<after>[-)]?)"
    )


def look_like_numbers(cells: Cells) -> Mask:
    return matches(cells, _pattern("|".join(_DIGITS.values())) + "|" + _INFINITY)


def parse_numbers(cells: Cells, decimal: str) -> NDArray[np.float64]:
    """Each cell's value with this decimal mark ("point" or "comma"), or NaN where it is not a number."""
    found = groups(cells, _pattern(_DIGITS[decimal]))
    digits = pc.replace_substring_regex(found["digits"], r"[^\d.]" if decimal == "point" else r"[^\d,]", "")
    powers = pa.array(map(str, _POWERS.values())).take(pc.index_in(found["suffix"], pa.array(list(_POWERS))))
    exponent = pc.if_else(pc.equal(found["exponent"], ""), powers.fill_null("0"), found["exponent"])
    # Scaling through the exponent is exact: 0.07 / 100 is not the float 0.0007.
    values = to_floats(pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), exponent, "e"))
    opened, closed = to_mask(pc.match_substring(found["before"], "(")), to_mask(pc.equal(found["after"], ")"))
    values[opened | matches(found["before"], ".*-.*") | to_mask(pc.equal(found["after"], "-"))] *= -1
    values[opened != closed] = np.nan
    values[matches(cells, _INFINITY)] = np.inf
    return values
