"""Errors whose message is meant for the user, and the exit status of each."""

from collections.abc import Iterable


class FitbookError(Exception):
    """Something failed, and the message says what."""

    exit_status = 1


class InputError(FitbookError, ValueError):
    """The user's data or settings are wrong."""

    exit_status = 2


class PluginError(FitbookError):
    """A plugin failed or broke its contract."""


def nearest(name: str, candidates: Iterable[str], most: int = 12) -> str:
    """A sentence that offers the candidates most like a mistyped name, or the first few if none is."""
    from difflib import get_close_matches

    spelled = {candidate.casefold(): candidate for candidate in candidates}
    close = [repr(spelled[match]) for match in get_close_matches(name.casefold(), spelled)]
    if close:
        return f"Did you mean {' or '.join(close)}?"
    return f"Choose from: {listing(spelled.values(), most)}."


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, joined for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")
