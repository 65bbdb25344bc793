"""What is too large, refused before the work starts."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

from fitbook.errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_COLUMNS = 5_000
MAX_CLASSES = 1_000

_ALWAYS_FITS = 16 * 1024**2
_CGROUP_FILES = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


def require_size(n_bytes: int, what: str) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"{what} is {_size(n_bytes)}, and the limit is {_size(MAX_BYTES)}. Keep fewer rows or columns."
        )


def require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer columns.")


def require_memory(n_bytes: int, what: str, advice: str) -> None:
    """Refuse work that cannot fit. `what` is the subject of a sentence, and `advice` a whole one."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := available_memory()):
        raise InputError(f"{what} would need about {_size(n_bytes)} of memory, and {_size(free)} is free. {advice}")


def available_memory() -> int:
    import psutil

    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            room.append(cap - psutil.Process().memory_info().vms)
        root = Path("/sys/fs/cgroup")
        for limit, statistics, held in _CGROUP_FILES:
            # Without a cap the file is absent or says "max". The file cache gives way, so it is not counted as held.
            with suppress(OSError, ValueError, KeyError):
                used = dict(line.split() for line in (root / statistics).read_text(encoding="utf-8").splitlines())
                room.append(int((root / limit).read_text(encoding="utf-8")) - int(used[held]))
    return max(0, int(min(room)))


def _size(n_bytes: int) -> str:
    return f"{n_bytes / 1024**3:,.1f} GB" if n_bytes >= 1024**3 else f"{n_bytes / 1024**2:,.0f} MB"
