import re
from pathlib import Path

import click

from fitbook.errors import InputError
from fitbook.host.discovery import GROUP, is_valid_name
from fitbook.host.registry import Registry
from fitbook.version import __version__


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(["algorithm", "exporter", "metric"]), default="algorithm", show_default=True)
def command(name: str, kind: str) -> None:
    """Write fitbook-NAME/, a working plugin package with its entry point, README and test."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    # A package's name must also end in a letter or a digit.
    if not (is_valid_name(name) and name[-1].isalnum()):
        raise InputError(
            f"{name!r} cannot name a plugin. Use lower-case letters and digits, with - or _ between them, as in "
            "my-model; none and ensemble are reserved."
        )
    module, folder = f"fitbook_{re.sub('[-_]+', '_', name)}", Path(f"fitbook-{name}")
    _require_free(name, module, folder)
    templates = Environment(
        loader=PackageLoader("fitbook.cli"), undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": "test.py",
    }
    values = {"name": name, "kind": kind, "module": module, "group": GROUP, "version": __version__}
    for path, template in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(templates.get_template(f"{template}.jinja").render(values), encoding="utf-8")
    click.echo(f"Wrote {folder}. Its code is in {folder / module / '__init__.py'}. Next:\n")
    click.echo(f"  pip install -e ./{folder}\n  fitbook check {name}")


def _require_free(name: str, module: str, folder: Path) -> None:
    from importlib.util import find_spec

    if folder.exists():
        raise InputError(f"{folder} exists. Choose another name, so that nothing is overwritten.")
    for plugin in Registry().plugins:
        if plugin.name == name:
            raise InputError(f"The name {name!r} is taken by {plugin.origin}. Choose another.")
    if find_spec(module):
        raise InputError(f"A package named {module} is installed already. Choose another name.")
