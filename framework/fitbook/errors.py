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


def sentence_for(error: Exception, if_unforeseen: str = "") -> str:
    """What to tell the user about any error."""
    if isinstance(error, FitbookError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This job needs more memory than there is. Use fewer rows or inputs, or a smaller window or model."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f': {error.filename}' if error.filename else ''}."
    return f"{type(error).__name__}: {error}{if_unforeseen}"


def nearest(name: str, candidates: Iterable[str], most: int = 12) -> str:
    """A sentence that offers the candidates most like a mistyped name, or the first few if none is."""
    from difflib import get_close_matches

    spelled = {candidate.casefold(): candidate for candidate in candidates}
    close = [repr(spelled[match]) for match in get_close_matches(name.casefold(), spelled)]
    if close:
        return f"Did you mean {' or '.join(close)}?"
    more = f" and {len(spelled) - most:,} more" if len(spelled) > most else ""
    return f"Choose from: {', '.join(list(spelled.values())[:most])}{more}." if spelled else ""


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, joined for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")
