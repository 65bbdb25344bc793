"""What plugin authors import. Names that need pandas load on first use, so an entry point stays light."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitbook.descriptors import Algorithm, Exporter
from fitbook.errors import FitbookError, InputError
from fitbook.host.hookspecs import hookimpl
from fitbook.parameters import Parameters, param
from fitbook.wording import Language, Text

if TYPE_CHECKING:
    from fitbook.data.roles import Roles
    from fitbook.host.training import Monitor, Trained
    from fitbook.report.layout import Layout
    from fitbook.report.model import Destination, Report
    from fitbook.results import Outcome
    from fitbook.samples.encoding import Encoder
    from fitbook.samples.samples import Problem, Samples

_LAZY = {
    "fitbook.data.roles": ("Roles",),
    "fitbook.host.training": ("Monitor", "Trained"),
    "fitbook.report.layout": ("Layout",),
    "fitbook.report.model": ("Destination", "Report"),
    "fitbook.results": ("Outcome",),
    "fitbook.samples.encoding": ("Encoder",),
    "fitbook.samples.samples": ("Problem", "Samples"),
}

__all__ = [
    "Algorithm",
    "Destination",
    "Encoder",
    "Exporter",
    "FitbookError",
    "InputError",
    "Language",
    "Layout",
    "Monitor",
    "Outcome",
    "Parameters",
    "Problem",
    "Report",
    "Roles",
    "Samples",
    "Text",
    "Trained",
    "hookimpl",
    "param",
]


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
