"""The hooks. An implementation names only the arguments that it needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path

    import pandas as pd
    from numpy.typing import NDArray

    from fitbook.data.roles import Roles
    from fitbook.descriptors import Algorithm, Exporter
    from fitbook.host.training import Monitor, Trained
    from fitbook.report.layout import Layout
    from fitbook.report.model import Destination, Report
    from fitbook.samples.encoding import Encoder
    from fitbook.samples.samples import Problem, Samples
    from fitbook.settings import Task

PROJECT = "fitbook"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

# mypy: disable-error-code="empty-body"


@hookspec(firstresult=True)
def describe_algorithm() -> Algorithm:
    """Name the algorithm and declare its parameters."""


@hookspec(firstresult=True)
def describe_exporter() -> Exporter:
    """Name the exporter."""


@hookspec(firstresult=True)
def preprocess(rows: pd.DataFrame, roles: Roles, parameters: Any) -> Encoder:
    """Fit the encoding of inputs and target. `rows` are the training rows alone."""


@hookspec(firstresult=True)
def build_model(problem: Problem, parameters: Any) -> Any:
    """Make an untrained model, seeded with `problem.seed`."""


@hookspec(firstresult=True)
def train(
    model: Any, training: Samples, validation: Samples | None, problem: Problem, parameters: Any, monitor: Monitor
) -> Trained:
    """Fit the model."""


@hookspec(firstresult=True)
def predict(model: Any, samples: Samples, problem: Problem) -> NDArray[Any]:
    """For each row of `samples.x`, one value on the scale of `samples.y`, or one probability a class."""


@hookspec
def evaluate(
    actual: NDArray[Any], predicted: NDArray[Any], probabilities: pd.DataFrame | None, task: Task
) -> Mapping[str, float]:
    """Score one part, in the target's own units or labels. The metrics of all plugins are merged."""


@hookspec(firstresult=True)
def build_report(layout: Layout) -> Report:
    """Choose the sheets, charts and method sentences for `layout.outcome`."""


@hookspec(firstresult=True)
def save_model(model: Any, folder: Path) -> Sequence[Path]:
    """Write the model into the folder, in a format that runs no code when opened."""


@hookspec(firstresult=True)
def load_model(folder: Path, problem: Problem, parameters: Any) -> Any:
    """Read what `save_model` wrote."""


@hookspec(firstresult=True)
def export(report: Report, destination: Destination) -> Sequence[Path]:
    """Write files under `destination.folder`."""
