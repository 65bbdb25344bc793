"""One call from a table to a trained model, an honest score, a workbook and charts.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitbook.errors import FitbookError, InputError, PluginError
from fitbook.version import __version__

if TYPE_CHECKING:
    from fitbook.host.training import Monitor
    from fitbook.studies.api import compare, forecast, load, run, tune

__all__ = [
    "FitbookError",
    "InputError",
    "Monitor",
    "PluginError",
    "__version__",
    "compare",
    "forecast",
    "load",
    "run",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("fitbook.host.training" if name == "Monitor" else "fitbook.studies.api"), name)


def __dir__() -> list[str]:
    return __all__
