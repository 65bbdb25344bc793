"""The `fitbook` command. Each subcommand's module loads only when it is used."""

from __future__ import annotations

import atexit
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import click

from fitbook.errors import sentence_for
from fitbook.version import __version__

_COMMANDS = {
    "demo": "Try fitbook on generated sample data.",
    "inspect": "Show a table as it is read, and suggest a command.",
    "run": "Train, score and export one model.",
    "forecast": "Backtest, refit, and forecast past the end of the data.",
    "compare": "Score several models on the same test rows.",
    "tune": "Search a model's settings on validation rows.",
    "predict": "Apply a saved model to new data.",
    "ui": "Do all this on a local web page.",
    "plugins": "List the algorithms and exporters.",
    "new-plugin": "Write a package to start a plugin from.",
    "check": "Hold a plugin to its contract.",
}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"fitbook.cli.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="fitbook")
@click.option("--debug", is_flag=True, expose_value=False, help="Show the traceback of an error.")
def fitbook() -> None:
    """One command from a table to a trained model, an honest score, a workbook and charts."""


def execute(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    debug = "--debug" in arguments
    try:
        # Windows' shells leave patterns to the program, but here a * is part of a column's name.
        status: Any = fitbook.main(
            [word for word in arguments if word != "--debug"],
            "fitbook",
            standalone_mode=False,
            windows_expand_args=False,
        )
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        return _INTERRUPTED
    except Exception as error:
        if debug:
            import traceback

            traceback.print_exc()
        click.echo(f"Error: {sentence_for(error, '' if debug else ' (--debug shows where)')}", err=True)
        return getattr(error, "exit_status", 1)
    return status if isinstance(status, int) else 0


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would otherwise take the ANSI code page, which may have no Chinese.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Tells plugins, in workers too, that no user's program shares the process.
    os.environ["FITBOOK_COMMAND"] = "1"
    status = execute(sys.argv[1:])
    # Taking TensorFlow's million objects apart, one by one, would add a second or two.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
