"""The record of a search, from which an interrupted one continues."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from fitbook.errors import InputError

JOURNAL = "search.json"


@dataclass(frozen=True)
class Trial:
    number: int
    values: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    score: float | None = None
    seconds: float = 0.0
    error: str = ""
    curve: list[float] = field(default_factory=list)
    """The best validation loss so far, epoch by epoch."""


@dataclass
class Journal:
    call: dict[str, Any]
    """`algorithm`, `data`, `future`, `plugins`, `space` and `settings`, as the search was started."""
    identity: dict[str, Any]
    """What must be the same for the trials to carry over."""
    trials: dict[int, Trial] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Journal:
        try:
            stored = json.loads((folder / JOURNAL).read_text(encoding="utf-8"))
            return cls(stored["call"], stored["identity"], {t["number"]: Trial(**t) for t in stored["trials"]})
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{folder} holds no search to resume: its {JOURNAL} is missing or damaged.") from None

    def write(self, folder: Path) -> None:
        stored = {"call": self.call, "identity": self.identity, "trials": [asdict(t) for t in self.trials.values()]}
        folder.mkdir(parents=True, exist_ok=True)
        # Replaced in one step, so that an interruption leaves the old record or the new.
        draft = folder / f"{JOURNAL}.new"
        draft.write_text(json.dumps(stored, ensure_ascii=False, default=str), encoding="utf-8")
        draft.replace(folder / JOURNAL)
