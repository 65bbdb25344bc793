"""What run, forecast, compare and tune share: their flags, the results folder and the closing words."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fitbook.cli.options import FUTURE, PLUGIN, assignments, given, options_for, read_config
from fitbook.errors import InputError, nearest
from fitbook.host.registry import Registry
from fitbook.job import accepted, defaults_of
from fitbook.parameters import Parameter, Parameters
from fitbook.settings import OutputSettings
from fitbook.studies.folder import SUMMARY, ResultsFolder

if TYPE_CHECKING:
    from fitbook.studies.result import Exportable

_SHARED = [
    click.Option(["--config"], metavar="FILE.toml", help="Any of these settings. A flag beats the file."),
    click.Option(["--out"], metavar="DIR", help="The results folder.  [default: results/<name>_<time>]"),
    click.Option(["--json", "as_json"], is_flag=True, help="Print summary.json and nothing else."),
    PLUGIN,
]


@dataclass
class Request:
    """A command line, merged with its config file."""

    algorithm: str | None
    data: str | None
    out: str | None
    as_json: bool
    plugins: list[str]
    settings: dict[str, Any] = field(default_factory=dict)

    def require(self) -> tuple[str, str]:
        if self.algorithm is None:
            raise click.UsageError(f"Name an algorithm. {nearest('', Registry(self.plugins).algorithms)}")
        return self.algorithm, self.require_data()

    def require_data(self) -> str:
        if self.data is None:
            raise click.UsageError("Name the data file.")
        return self.data


class StudyCommand(click.Command):
    """Its flags depend on the algorithm that the command line names."""

    def __init__(
        self,
        name: str,
        handle: Callable[[Request], int | None],
        *,
        forecasts: bool | None,
        takes_algorithm: bool = True,
        own: type[Parameters] = Parameters,
        extra: Collection[click.Option] = (),
        tables: Collection[str] = (),
    ) -> None:
        """`tables` are the flags that take NAME=VALUE."""
        super().__init__(name, callback=self._invoke, help=handle.__doc__)
        self._handle, self._forecasts, self._takes_algorithm, self._tables = handle, forecasts, takes_algorithm, tables
        self._arguments = [
            click.Argument([each], required=False) for each in ("algorithm", "data")[not takes_algorithm :]
        ]
        self._own, self._extra = own.declared(), [*extra, *([] if forecasts is False else [FUTURE]), *_SHARED]
        self._declared: Mapping[str, Parameter] = {}
        self._set_options(accepted(None, forecasts), {})

    def _set_options(self, declared: Mapping[str, Parameter], defaults: Mapping[str, Any]) -> None:
        self._declared = {**declared, **self._own}
        self.params = [*self._arguments, *options_for(self._declared, defaults), *self._extra]

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*(str(argument.name).upper() for argument in self._arguments), "[OPTIONS]"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self._set_options(accepted(None, self._forecasts), {})
        if self._takes_algorithm:
            lenient = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
            found = self.make_parser(lenient).parse_args([word for word in args if word not in ("-h", "--help")])[0]
            typed = {name: value for name, value in found.items() if isinstance(value, str | list)}
            config = read_config(typed.get("config"))  # type: ignore[arg-type]
            registry = Registry(typed.get("plugins") or config.get("plugin", ()))
            name = typed.get("algorithm") or config.get("algorithm")
            if isinstance(name, str) and name.startswith("-"):
                # One of the algorithm's own flags has landed in its place: it is named later, or in the file.
                name = next((word for word in args if word.lower() in registry.algorithms), config.get("algorithm"))
            if isinstance(name, str):
                algorithm = registry.algorithm(name)
                self.epilog = f"{algorithm.name}: {algorithm.summary}"
                self._set_options(accepted(algorithm, self._forecasts), defaults_of(algorithm, bool(self._forecasts)))
        return super().parse_args(ctx, args)

    def _invoke(self, config: str | None, as_json: bool, plugins: tuple[str, ...], **flags: Any) -> int | None:
        stored = read_config(config)
        tables = {
            name: _flat(stored.pop(name, {})) | assignments(flags.pop(name), f"--{name}") for name in self._tables
        }
        typed = given(flags)
        # A flag replaces the file's answer to the same question.
        for one, other in (("time", "no_time"), ("no_time", "time")):
            if one in typed:
                stored.pop(other, None)
        values = stored | typed | tables
        files, stored_json = values.pop("plugin", []), values.pop("json", False)
        named = (values.pop(name, None) for name in ("algorithm", "data", "out"))
        return self._handle(Request(*named, as_json or stored_json is True, list(plugins) or files, values))  # type: ignore[call-arg, arg-type]


def _flat(table: Any) -> dict[str, Any]:
    """TOML reads lstm.units = 32 as a table within a table."""
    if not isinstance(table, dict):
        raise InputError(f"In a config file, write {table!r} as a table, such as [set] or [space], of NAME = VALUE.")
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def carry_out(
    request: Request, name: str, study: Callable[..., Exportable], folder: ResultsFolder | None = None
) -> Exportable:
    """Claim the folder, call `study(plugins=..., monitor=..., **settings)`, export, and tell the user."""
    from fitbook.cli.progress import Progress

    with folder or ResultsFolder(request.out, name) as folder, Progress(shown=not request.as_json) as progress:
        Registry(request.plugins).warm_up(OutputSettings(export=request.settings.get("export", ())).export)
        # Most of what a short process allocates is its libraries, which never become garbage.
        gc.set_threshold(200_000)
        try:
            result = study(plugins=request.plugins, monitor=progress, **request.settings)
        except InputError as error:
            raise with_sheet_to_fill(error, folder.path.parent) from error.__cause__
        progress.stage("Writing the results")
        try:
            result.export_into(folder)
        finally:
            progress.close()
            if (folder.path / SUMMARY).exists():
                _tell(result, folder.path, request.as_json)
    return result


def with_sheet_to_fill(error: InputError, folder: Path) -> InputError:
    """For missing future values, write a sheet that the user only has to complete."""
    if (sheet := getattr(error, "sheet", None)) is None:
        return error
    from itertools import count

    from fitbook.report.files import write_table

    names = (folder / f"future_to_fill{f'_{number}' if number > 1 else ''}.xlsx" for number in count(1))
    path = next(name for name in names if not name.exists())
    write_table(sheet, path)
    return InputError(f"{error} To do so, fill in the blanks of {path}.")


def _tell(result: Exportable, folder: Path, as_json: bool) -> None:
    if as_json:
        click.echo((folder / SUMMARY).read_text(encoding="utf-8"), nl=False)
    else:
        from fitbook.cli.closing import print_closing

        print_closing(result, folder)
