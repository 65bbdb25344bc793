"""Column names: how they are matched, and what they hint at."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from fitbook.errors import listing
from fitbook.wording import Text


def match_name(name: str, names: Sequence[str]) -> str | None:
    """The name that the user means, whatever its case, spaces and full-width characters."""
    if name in names:
        return name
    wanted = _key(name)
    return next((candidate for candidate in names if _key(candidate) == wanted), None)


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and a note on those that had none."""
    tidy = [name.strip() for name in header]
    given, names, made = set(tidy), dict[str, None](), []
    for position, name in enumerate(tidy, 1):
        if not name or name in names:
            stem = name = name or f"column_{position}"
            copy = 1
            while name in names or name in given:
                copy += 1
                name = f"{stem}_{copy}"
            made.append(name)
        names[name] = None
    note = Text(
        f"Columns with a blank or repeated name were named {quoted(made)}.",
        f"列名为空或重复的列已命名为 {quoted(made)}。",
    )
    return list(names), [note] if made else []


def named_like_identifier(name: str) -> bool:
    last_word = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name.strip(" .#_"))[-1].casefold()
    endings = ("编号", "序号", "编码", "代码", "学号", "工号", "单号", "账号", "证号")
    return last_word in {"id", "no", "nr", "uuid", "index", "idx"} or bool(
        last_word.endswith(endings) or re.search(r"[^\x00-\x7f]id$", last_word)
    )


def named_like_date(name: str) -> bool:
    return bool(re.search(r"(?i)date|datum|time|month|monat|period|日期|时间|月份|年月", name))


def quoted(names: Iterable[object], most: int = 5) -> str:
    return listing((repr(str(name)) for name in names), most)


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
