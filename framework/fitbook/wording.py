"""Text in English and Chinese. Both wordings stand side by side where they are used, so neither is forgotten."""

from __future__ import annotations

import locale
import os


class Text(str):
    """A sentence made before its reader's language is known. As a plain string it is the English one."""

    zh: str

    def __new__(cls, en: str, zh: str) -> Text:
        text = super().__new__(cls, en)
        text.zh = zh
        return text

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.zh


class Language:
    """Picks one wording: `say("Actual", "真实值")`, or `say(text)` for a `Text` or a plain string."""

    def __init__(self, code: str) -> None:
        self.code = code

    def __call__(self, en: str, zh: str | None = None) -> str:
        if self.code != "zh":
            return str(en)
        return zh if zh is not None else getattr(en, "zh", en)


ENGLISH, CHINESE = Language("en"), Language("zh")


def system_language() -> str:
    # Windows names its locales "Chinese (Simplified)_China" and sets none of these variables.
    variables = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, variables), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
