from pathlib import Path
from typing import Any

import click

import fitbook
from fitbook.cli.options import FUTURE, PLUGIN, given, options_for
from fitbook.cli.study import with_sheet_to_fill
from fitbook.errors import InputError
from fitbook.settings import ReadSettings


@click.command("predict", params=[*options_for(ReadSettings.declared()), FUTURE, PLUGIN])
@click.argument("results_dir")
@click.argument("data")
@click.option("--out", required=True, metavar="FILE", type=click.Path(path_type=Path), help="A new .csv or .xlsx file.")
def command(
    results_dir: str, data: str, out: Path, future: str | None, plugins: tuple[str, ...], **reading: Any
) -> None:
    """Apply the model saved in RESULTS_DIR to DATA."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"--out must end in .csv or .xlsx, and {out.name} does not.")
    if out.exists():
        raise InputError(f"{out} exists. Name a new file, so that nothing is overwritten.")
    model = fitbook.load(results_dir, plugins=plugins)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out.parent}: {error.strerror}. Choose another --out.") from None
    try:
        predicted = model.predict(data, future, **given(reading))
    except InputError as error:
        raise with_sheet_to_fill(error, out.parent) from error.__cause__

    from fitbook.report.files import write_table

    try:
        write_table(predicted, out)
    except BaseException:
        out.unlink(missing_ok=True)
        raise
    for note in model.notes:
        click.echo(f"- {note}")
    click.echo(f"Wrote {len(predicted):,} rows to {out}")
