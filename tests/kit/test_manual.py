"""The plugin authors' pages say what the code has."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

from fitbook import keras, plugin, testing
from fitbook.host.discovery import new_manager
from fitbook.parameters import Parameter
from fitbook.report.charts import CHARTS
from fitbook.report.tables import SHEETS
from fitbook.testing import checks_for

ROOT = Path(__file__).parents[2]
HOOKS = {name: hook.spec.argnames for name, hook in vars(new_manager().hook).items()}
REFERENCE, TUTORIAL = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("hooks.md", "plugins.md"))


def section(title):
    found = re.search(rf"^#+ `?{re.escape(title)}`?\n(.*?)(?=^#+ |\Z)", REFERENCE, re.MULTILINE | re.DOTALL)
    assert found, f"docs/hooks.md has no section {title}"
    return found[1]


def missing(names, text):
    return [name for name in names if not re.search(rf"`{re.escape(name)}[`(]", text)]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_hook_table_gives_each_hook_with_its_arguments():
    rows = re.findall(r"^\| `(\w+)\((.*?)\)`", section("Hooks"), re.MULTILINE)
    assert dict(rows) == {name: ", ".join(arguments) for name, arguments in HOOKS.items()}


def test_each_argument_is_explained():
    assert not missing({name for arguments in HOOKS.values() for name in arguments}, section("Arguments"))


@pytest.mark.parametrize("name", ["Algorithm", "Exporter", "Trained", "Problem", "Report", "Sheet", "Destination"])
def test_each_field_is_explained(name):
    kind = getattr(plugin, name)
    fields = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    assert not missing(fields, section(name))


@pytest.mark.parametrize("module", [plugin, keras, testing], ids=lambda module: module.__name__)
def test_each_public_name_exists_and_is_documented(module):
    assert all(hasattr(module, name) for name in module.__all__)
    assert not missing(module.__all__, REFERENCE)


def test_each_option_of_param_and_each_stock_key_is_documented():
    assert not missing(inspect.signature(Parameter).parameters, section("Parameters"))
    assert not missing([*CHARTS, *SHEETS], section("Layout"))


def test_each_check_is_documented():
    assert not missing({check.rule for name in ("mlp", "excel") for check in checks_for(name)}, section("Checks"))


def test_the_tutorial_builds_the_forest_example():
    example = ROOT / "examples" / "fitbook-forest"
    assert (example / "fitbook_forest" / "__init__.py").read_text(encoding="utf-8") in blocks(TUTORIAL, "python")
    assert (example / "tests" / "test_forest.py").read_text(encoding="utf-8") in blocks(TUTORIAL, "python")
    (entry_point,) = blocks(TUTORIAL, "toml")
    assert entry_point in (example / "pyproject.toml").read_text(encoding="utf-8")
