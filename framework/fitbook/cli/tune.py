import shutil
from pathlib import Path

import click

import fitbook
from fitbook.cli.study import Request, StudyCommand, carry_out
from fitbook.settings import SearchSettings
from fitbook.studies.folder import SUMMARY, ResultsFolder
from fitbook.studies.journal import JOURNAL, Journal


def _tune(request: Request) -> None:
    """Search a model's settings on validation rows, then score the winner; with --horizon, as a forecast."""
    earlier = request.settings.pop("resume", None)
    if earlier is not None:
        _continue(request, Journal.read(Path(earlier)))
    algorithm, data = request.require()
    # An unfinished search continues in its own folder. A finished one is left as it is.
    if earlier and not request.out and not (Path(earlier) / SUMMARY).exists():
        folder = ResultsFolder(earlier, algorithm, may_hold=(JOURNAL, f"{JOURNAL}.new"))
    else:
        folder = ResultsFolder(request.out, algorithm.lower())
        if earlier:
            shutil.copyfile(Path(earlier) / JOURNAL, folder.path / JOURNAL)
    try:
        carry_out(
            request, algorithm, lambda **given: fitbook.tune(algorithm, data, resume=folder.path, **given), folder
        )
    except KeyboardInterrupt:
        if (folder.path / JOURNAL).exists():
            click.echo(f'Continue with: fitbook tune --resume "{folder.path}"', err=True)
        raise


def _continue(request: Request, journal: Journal) -> None:
    """What the command line leaves out is as the search began."""
    call = journal.call
    request.algorithm, request.data = request.algorithm or call["algorithm"], request.data or call["data"]
    request.plugins = request.plugins or call["plugins"]
    space = request.settings["space"] or call["space"]
    request.settings = call["settings"] | {"future": call["future"]} | request.settings | {"space": space}


command = StudyCommand(
    "tune",
    _tune,
    forecasts=None,
    own=SearchSettings,
    extra=[
        click.Option(
            ["--space"],
            multiple=True,
            metavar="NAME=A,B|NAME=A..B",
            help="Search these values or this range instead of the declared ones. May be repeated.",
        ),
        click.Option(["--resume"], metavar="DIR", help="Continue the search in this folder."),
    ],
    tables=["space"],
)
