from pathlib import Path
from typing import Any

import click

import fitbook
from fitbook.cli.options import given, options_for
from fitbook.cli.study import Request, carry_out
from fitbook.parameters import flag_of
from fitbook.settings import OutputSettings
from fitbook.studies.folder import ResultsFolder


@click.command("demo", params=[*options_for(OutputSettings.declared())])
@click.option("--out", metavar="DIR", help="The folder for the data and the results.  [default: results/demo_<time>]")
def command(out: str | None, **output: Any) -> None:
    """Generate sample tables, and leave a finished results folder for each."""
    with ResultsFolder(out, "demo") as folder:
        from fitbook.studies.demo import DEMOS, write_demo_data

        write_demo_data(folder.staging / "data")
        folder.finish()
    data = folder.path / "data"
    for demo in DEMOS:
        files = {name: str(data / file) for name, file in (("data", demo.file), ("future", demo.future)) if file}
        settings = {**demo.settings, **{name: path for name, path in files.items() if name != "data"}}
        flags = " ".join(f"{flag_of(name)} {value}" for name, value in settings.items())
        click.secho(f"\n$ fitbook {demo.command} {demo.algorithm} {files['data']} {flags}", bold=True)
        target = str(Path(folder.path, Path(demo.file).stem))
        request = Request(demo.algorithm, files["data"], target, False, [], settings | given(output))
        study = getattr(fitbook, demo.command)
        carry_out(request, demo.algorithm, lambda **values: study(request.algorithm, request.data, **values))  # noqa: B023
    click.echo(f"\nThe data is generated. Open a report.html under {folder.path} to begin.")
