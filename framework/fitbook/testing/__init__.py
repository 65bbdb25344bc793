"""The contract that a plugin is held to, for `fitbook check` and for an author's own tests.

@parametrize_with_checks("forest")
def test_contract(check):
    check()
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fitbook.testing.contract import Check, CheckFailed, CheckSkipped, Subject
from fitbook.testing.loading import loading_checks

__all__ = ["Check", "CheckFailed", "CheckSkipped", "checks_for", "parametrize_with_checks"]


def checks_for(name: str, *, plugins: Iterable[str | Path] = (), **settings: Any) -> list[Check]:
    """The checks that apply to a plugin. `plugins` are one-file plugins; `settings` go to an algorithm's fits."""
    from fitbook.testing.algorithms import algorithm_checks
    from fitbook.testing.exporters import exporter_checks
    from fitbook.testing.extensions import extension_checks

    checks: list[Check] = []
    for subject in Subject.all_named(name, plugins, settings):
        checks += loading_checks(subject)
        if subject.plugin.algorithm:
            checks += algorithm_checks(subject, subject.plugin.algorithm)
        if subject.plugin.exporter:
            checks += exporter_checks(subject, subject.plugin.exporter)
        if subject.plugin.kind == "extension" and not subject.plugin.fault:
            checks += extension_checks(subject)
    return checks


def parametrize_with_checks(*names: str, plugins: Iterable[str | Path] = (), **settings: Any) -> Any:
    """A pytest decorator that gives a test each check of each named plugin, as its argument `check`."""
    import pytest

    files = tuple(plugins)
    cases = [
        pytest.param(check, id=f"{name}: {check.name}")
        for name in names
        for check in checks_for(name, plugins=files, **settings)
    ]
    return pytest.mark.parametrize("check", cases)
