"""Quotes a command line for the shell that the user will paste it into."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import psutil

_PLAIN = re.compile(r"[\w\-]+|\w[\w\-.:/\\]*")


@cache
def users_shell() -> str:
    """Windows' shells each quote in their own way, so there it is the one that started this program."""
    if os.name != "nt":
        return "sh"
    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if (name := parent.name().lower().removesuffix(".exe")) in _QUOTE:
                return str(name)
    return "powershell"


def command_line(words: Iterable[str], shell: str) -> str:
    return " ".join(map(_QUOTE[shell], words))


def _for_pwsh(word: str) -> str:
    # PowerShell takes curly quotes for straight ones.
    return word if _PLAIN.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _for_powershell(word: str) -> str:
    # Before version 7.3 it hands a double quote to the program unescaped.
    return _for_pwsh(re.sub(r'(\\*)"', r'\1\1\\"', word))


def _for_cmd(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    # %NAME% expands even within quotes, so each % stands outside them, escaped.
    parts = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)


_QUOTE = {"sh": shlex.quote, "bash": shlex.quote, "cmd": _for_cmd, "powershell": _for_powershell, "pwsh": _for_pwsh}
