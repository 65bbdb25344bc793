"""Values as people read them."""

import math
import re
import unicodedata

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SIGNIFICANT_DIGITS = 4


def printable(text: object) -> str:
    """The text with control characters spelled out, since XML forbids them and fonts lack them."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def text_width(text: str) -> int:
    """Its width in Latin letters; a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def decimals_for(size: float) -> int | None:
    """The decimals that show four digits of a number of this size, or None if it needs an exponent."""
    if size == 0 or not math.isfinite(size):
        return 0
    if not 1e-5 <= abs(size) < 1e15:
        return None
    return max(0, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(size))))


def number(value: float) -> str:
    if math.isnan(value):
        return "–"
    decimals = decimals_for(value)
    return f"{value:.3e}" if decimals is None else f"{value:,.{decimals}f}"


def percent(fraction: float, decimals: int = 1) -> str:
    return "–" if math.isnan(fraction) else f"{fraction:,.{decimals}%}"
