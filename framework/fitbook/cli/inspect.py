"""`fitbook inspect`: a table as it is read, and a command to start from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from fitbook.cli.options import given, options_for
from fitbook.host.registry import Registry
from fitbook.parameters import as_text
from fitbook.settings import ReadSettings

if TYPE_CHECKING:
    from fitbook.data.summary import Suggestion


@click.command("inspect", params=[click.Argument(["data"]), *options_for(ReadSettings.declared())])
def command(data: str, **values: Any) -> None:
    """Show the columns of DATA as they are read, with types, blanks and ranges, and suggest a command."""
    settings = ReadSettings(**given(values))

    from rich.console import Console
    from rich.table import Column, Table

    from fitbook.data.reading import read_table
    from fitbook.data.summary import describe_column, suggest

    table = read_table(data, settings)
    rows, columns = table.frame.shape
    click.echo(f"{data}: {rows:,} rows, {columns:,} columns" + (f", {table.encoding}" if table.encoding else ""))
    headings = (
        Column("column", overflow="fold"),
        "type",
        Column("blanks", justify="right"),
        Column("values", overflow="fold"),
    )
    listed = Table(*headings, box=None, pad_edge=False)
    for name in table.frame.columns:
        listed.add_row(*(text if text.isprintable() else repr(text) for text in describe_column(table, name)))
    Console(markup=False, emoji=False, highlight=False).print("", listed, "")
    for label, sentences in (("Note", table.notes), ("Problem", table.problems.values())):
        for sentence in sentences:
            click.echo(f"{label}: {sentence}")
    if suggestion := suggest(table):
        click.echo(f"If {suggestion.target!r} is the column to predict, try:")
        click.echo(f"  {_command_line(data, settings, suggestion)}")


def _command_line(data: str, settings: ReadSettings, suggestion: Suggestion) -> str:
    forecast = suggestion.horizon is not None
    fitting = [
        name for name, about in Registry().algorithms.items() if about.learns and about.needs_windows == forecast
    ]
    algorithm = min(fitting, default="ALGORITHM")
    words = ["fitbook", "forecast" if forecast else "run", algorithm, data, "--target", suggestion.target]
    for flag, value in (
        ("--time", suggestion.time),
        ("--series", suggestion.series),
        ("--horizon", suggestion.horizon),
    ):
        words += [flag, as_text(value)] if value else []
    for name, parameter in settings.declared().items():
        value = getattr(settings, name)
        if isinstance(value, bool):
            words.append(parameter.flag if value else str(parameter.off_flag))
        elif value != parameter.default:
            words.append(f"{parameter.flag}={as_text(value)}")
    from fitbook.shells import command_line, users_shell

    return command_line(words, users_shell())
