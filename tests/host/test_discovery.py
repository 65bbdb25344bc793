"""Real entry points, found by the real command in a process of its own."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from fitbook import InputError
from fitbook.host.registry import Registry

HEAD = "from fitbook.plugin import Algorithm, Exporter, Parameters, hookimpl, param\n"
BUILD = "@hookimpl\ndef build_model():\n    return None\n"


def algorithm(name, more=""):
    return f"@hookimpl\ndef describe_algorithm():\n    return Algorithm({name!r}, 'A test.', {more})\n"


FAULTY = {
    "broken": ("import no_such_library", "failed to import: ModuleNotFoundError"),
    "quitter": ("raise SystemExit(3)", "failed to import: SystemExit"),
    "misspelt": (algorithm("misspelt") + BUILD.replace("model", "modle"), "no hook 'build_modle'.*'build_model'"),
    "argument": (algorithm("argument") + BUILD.replace("()", "(problme)"), "problme"),
    "mlp": (algorithm("mlp") + BUILD, "the name 'mlp' is taken by fitbook"),
    "usurper": ("@hookimpl\ndef train():\n    return 1\n", "implements train but describes no algorithm"),
    "future": ("raise SystemExit('imported')", r"registers in fitbook.plugins.v2, but this fitbook loads .*v1"),
}
SOUND = {
    "silent": algorithm("silent") + BUILD,
    "counter": "@hookimpl\ndef evaluate(actual):\n    return {'points': len(actual)}\n",
}


def python(*arguments, site=""):
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory, make_series):
    site = tmp_path_factory.mktemp("site")
    for name, source in ({name: source for name, (source, _) in FAULTY.items()} | SOUND).items():
        # Each marks that it was imported.
        text = f"open(__file__ + '.imported', 'w').close()\n{HEAD}{source}"
        (site / f"stranger_{name}.py").write_text(text, encoding="utf-8")
        info = site / f"stranger_{name}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: stranger-{name}\nVersion: 1\n", encoding="utf-8")
        group = f"fitbook.plugins.v{2 if name == 'future' else 1}"
        (info / "entry_points.txt").write_text(f"[{group}]\n{name} = stranger_{name}\n", encoding="utf-8")
    make_series().to_csv(site / "data.csv", index=False)

    def fitbook(line, *more):
        return python("-m", "fitbook", *line.split(), *more, site=site)

    return SimpleNamespace(site=site, data=site / "data.csv", fitbook=fitbook, listed=fitbook("plugins"))


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_plugin_is_listed_with_its_reason(installed, name):
    assert installed.listed.returncode == 0
    working, faulty = installed.listed.stdout.split("Not in use:")
    assert re.search(rf"^  {name} .*{FAULTY[name][1]}.* \[stranger-{name}\]$", faulty, re.MULTILINE)
    assert f"stranger-{name}" not in working


def test_another_api_version_is_not_imported(installed):
    assert (installed.site / "stranger_broken.py.imported").exists()
    assert not (installed.site / "stranger_future.py.imported").exists()


def test_everything_else_still_works(installed, tmp_path):
    assert re.search(r"^  mlp +Multi-layer.*\[fitbook\]$", installed.listed.stdout, re.MULTILINE)
    done = installed.fitbook("run linear --target y --export none", installed.data, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "points" in done.stdout


def test_choosing_a_faulty_plugin_gives_its_reason(installed):
    done = installed.fitbook("run broken --target y", installed.data)
    assert done.returncode == 2
    assert "broken from stranger-broken cannot be used: it failed to import" in done.stderr


def test_a_faulty_plugin_fails_the_check_that_it_loads(installed):
    done = installed.fitbook("check misspelt")
    assert done.returncode == 1
    assert re.search(r"FAILED +loads\n.*Did you mean 'build_model'", done.stdout)


def test_a_stage_that_returns_nothing_is_an_error(installed, tmp_path):
    done = installed.fitbook("run silent --target y --export none", installed.data, "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "The plugin silent failed in build_model: it returned None" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("line", ["--help", "plugins", "run lstm --help", "check --help", "new-plugin --help"])
def test_help_and_listing_import_nothing_heavy(line):
    done = python("-X", "importtime", "-m", "fitbook", *line.split())
    imported = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "click" in imported
    assert not imported & {"tensorflow", "keras", "sklearn", "pandas", "numpy", "matplotlib"}


def test_the_kit_imports_without_pytest():
    done = python(
        "-c", "import sys; sys.modules['pytest'] = None; import fitbook.testing as t; t.checks_for('naive')[0]()"
    )
    assert done.returncode == 0, done.stderr


def own(declaration):
    return f"class Own(Parameters):\n    {declaration}\n" + algorithm("a", "Own") + BUILD


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def (", "failed to import: SyntaxError"),
        ("", "implements no hook"),
        (algorithm("a"), "no build_model hook"),
        (algorithm("A b") + BUILD, "lower-case"),
        (algorithm("a", "tasks='regression'") + BUILD, "`tasks` must be a tuple"),
        (algorithm("a", "defaults={'windw_size': 3}") + BUILD, "Did you mean 'window_size'"),
        (algorithm("a", "forecast_defaults={'anchor': 'x'}") + BUILD, "--anchor"),
        (algorithm("a", "Parameters()") + BUILD, "not an instance"),
        (algorithm("a") + BUILD + BUILD.replace("build", "save"), "come as a pair"),
        (own("horizon: int = param(1, '')"), "one of the host's settings"),
        (own("depth = param(1, '')"), "needs a type"),
        (own("depth: dict = param({}, '')"), "must be a bool"),
        (own("depth: int = param(0, '', min=1)"), "--depth"),
        (
            algorithm("a")
            + BUILD
            + "@hookimpl\ndef describe_exporter():\n    return Exporter('excel', '')\n"
            + BUILD.replace("build_model", "export"),
            "the name 'excel' is taken",
        ),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_faulty_file_is_refused_with_its_reason(tmp_path, source, reason):
    (tmp_path / "mine.py").write_text(HEAD + source, encoding="utf-8")
    with pytest.raises(InputError, match=rf"mine\.py.*{reason}"):
        Registry([tmp_path / "mine.py"])
