import textwrap
import warnings
from collections import Counter

import click

from fitbook.cli.options import PLUGIN, assignments


@click.command("check", params=[PLUGIN])
@click.argument("name")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="An algorithm's setting. May be repeated.")
def command(name: str, settings: tuple[str, ...], plugins: tuple[str, ...]) -> int:
    """Hold the plugin NAME to the contract that its descriptor claims. The exit status is 1 if it falls short."""
    from fitbook.testing import CheckFailed, CheckSkipped, checks_for

    given = {key.replace("-", "_"): value for key, value in assignments(settings, "--set").items()}
    counts = Counter[str]()
    told: dict[str, str] = {}
    for check in checks_for(name, plugins=plugins, **given):
        outcome, colour, reason = "passed", "green", ""
        try:
            with warnings.catch_warnings(action="ignore"):
                check()
        except CheckSkipped:
            outcome, colour = "skipped", "yellow"
        except CheckFailed as failure:
            first = told.setdefault(str(failure), check.name)
            outcome, colour = "FAILED", "red"
            reason = _explained(failure) if first == check.name else f"As in {first}."
        counts[outcome.lower()] += 1
        click.echo(f"{click.style(f'{outcome:8}', fg=colour)} {check.name}")
        if reason:
            click.echo(textwrap.indent(reason, " " * 9))
    click.echo(f"{name}: {', '.join(f'{count} {outcome}' for outcome, count in counts.items())}.")
    return 1 if counts["failed"] else 0


def _explained(failure: BaseException) -> str:
    """With the line of the plugin's own code that raised, if any did."""
    import traceback

    from fitbook.host import hookspecs

    cause = failure
    while cause.__cause__:
        cause = cause.__cause__
    frames = [frame for frame, _ in traceback.walk_tb(cause.__traceback__)]
    hooks = [frame for frame in frames if hasattr(hookspecs, frame.f_code.co_name)]
    own = [frame for frame in hooks if not frame.f_globals["__name__"].startswith("fitbook.")]
    return f"{failure}\n{own[-1].f_code.co_filename}, line {own[-1].f_lineno}" if own else str(failure)
