"""What plugin authors import. Names that need pandas load on first use, so an entry point stays light."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitbook.descriptors import Algorithm, Exporter
from fitbook.errors import FitbookError, InputError
from fitbook.host.hookspecs import hookimpl
from fitbook.parameters import Parameters, param
from fitbook.wording import Language, Text

if TYPE_CHECKING:
    from fitbook.data.limits import require_memory
    from fitbook.data.roles import Roles
    from fitbook.host.training import Monitor, Trained
    from fitbook.report.columns import columns_of
    from fitbook.report.display import printable, text_width
    from fitbook.report.figures import Band, Bars, Chart, Dots, Guide, Heatmap, Histogram, Line, Mark, Panel, Tone
    from fitbook.report.files import write_csv, write_table
    from fitbook.report.layout import Layout
    from fitbook.report.model import MOST_SHEET_ROWS, PREVIEW_ROWS, Destination, Recipe, Report, Sheet, Tab
    from fitbook.report.workbook import add_sheet, new_workbook
    from fitbook.results import Outcome
    from fitbook.samples.encoding import Encoder
    from fitbook.samples.samples import Problem, Samples

_LAZY = {
    "fitbook.data.limits": ("require_memory",),
    "fitbook.data.roles": ("Roles",),
    "fitbook.host.training": ("Monitor", "Trained"),
    "fitbook.report.layout": ("Layout",),
    "fitbook.report.columns": ("columns_of",),
    "fitbook.report.display": ("printable", "text_width"),
    "fitbook.report.figures": (
        "Band",
        "Bars",
        "Chart",
        "Dots",
        "Guide",
        "Heatmap",
        "Histogram",
        "Line",
        "Mark",
        "Panel",
        "Tone",
    ),
    "fitbook.report.files": ("write_csv", "write_table"),
    "fitbook.report.model": ("MOST_SHEET_ROWS", "PREVIEW_ROWS", "Destination", "Recipe", "Report", "Sheet", "Tab"),
    "fitbook.report.workbook": ("add_sheet", "new_workbook"),
    "fitbook.results": ("Outcome",),
    "fitbook.samples.encoding": ("Encoder",),
    "fitbook.samples.samples": ("Problem", "Samples"),
}

__all__ = [
    "MOST_SHEET_ROWS",
    "PREVIEW_ROWS",
    "Algorithm",
    "Band",
    "Bars",
    "Chart",
    "Destination",
    "Dots",
    "Encoder",
    "Exporter",
    "FitbookError",
    "Guide",
    "Heatmap",
    "Histogram",
    "InputError",
    "Language",
    "Layout",
    "Line",
    "Mark",
    "Monitor",
    "Outcome",
    "Panel",
    "Parameters",
    "Problem",
    "Recipe",
    "Report",
    "Roles",
    "Samples",
    "Sheet",
    "Tab",
    "Text",
    "Tone",
    "Trained",
    "add_sheet",
    "columns_of",
    "hookimpl",
    "new_workbook",
    "param",
    "printable",
    "require_memory",
    "text_width",
    "write_csv",
    "write_table",
]


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
