import click

import fitbook
from fitbook.cli.study import Request, StudyCommand, carry_out
from fitbook.settings import CompareSettings


def _compare(request: Request) -> None:
    """Score several models on the same test rows; with --horizon, as forecasts."""
    data, models = request.require_data(), request.settings.pop("models", "")
    carry_out(request, "compare", lambda **given: fitbook.compare(data, models, **given))


command = StudyCommand(
    "compare",
    _compare,
    forecasts=None,
    takes_algorithm=False,
    own=CompareSettings,
    extra=[
        click.Option(["--models"], metavar="A,B,...", help="The algorithms to compare."),
        click.Option(
            ["--set"], multiple=True, metavar="MODEL.NAME=VALUE", help="One model's setting. May be repeated."
        ),
    ],
    tables=["set"],
)
