"""The manual against the product. Run this file to rewrite docs/settings.md from the declarations."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from fitbook import settings
from fitbook.host.registry import Registry
from fitbook.job import defaults_of
from fitbook.parameters import as_text

ROOT = Path(__file__).parents[1]
SETTINGS_PAGE = ROOT / "docs" / "settings.md"
GROUPS = {
    "Columns": settings.ColumnSettings,
    "Reading": settings.ReadSettings,
    "Samples": settings.SampleSettings,
    "Not in forecasts": settings.RunOnlySettings,
    "Only in forecasts": settings.ForecastOnlySettings,
    "Outputs": settings.OutputSettings,
    "Workers": settings.WorkerSettings,
    "compare": settings.CompareSettings,
    "tune": settings.SearchSettings,
}


def shown(value):
    return ("on" if value else "off") if isinstance(value, bool) else "" if value is None else as_text(value)


def searched(values):
    return "..".join(map(str, values)) if isinstance(values, tuple) else "; ".join(map(as_text, values or ()))


def flag(parameter):
    return ", ".join(f"`{name}`" for name in (parameter.flag, parameter.off_flag) if name)


def meaning(parameter):
    return parameter.help + (f" One of {', '.join(parameter.choices)}." if parameter.choices else "")


def table(title, header, rows):
    return [f"## {title}", "", *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), ""]


def settings_page():
    lines = [
        "# Settings",
        "",
        "Generated from the declarations. In Python and config files, `--window-size` is `window_size`. A switch",
        "has a `--no-` form. An algorithm's table ends with the host settings for which it has its own defaults.",
        "",
    ]
    for title, group in GROUPS.items():
        rows = [[flag(each), shown(each.default), meaning(each)] for each in group.declared().values()]
        lines += table(title, ["flag", "default", "meaning"], rows)
    for plugin in Registry().working:
        if not (algorithm := plugin.algorithm) or plugin.origin != "fitbook":
            continue
        in_run, in_forecast = defaults_of(algorithm, False), defaults_of(algorithm, True)
        changed = {*in_run, *in_forecast, *algorithm.search}
        host = {name: each for name, each in settings.Settings.declared().items() if name in changed}
        rows = [
            [
                flag(each),
                *(shown(defaults.get(name, each.default)) for defaults in (in_run, in_forecast)),
                searched(algorithm.search.get(name, each.search)),
                "" if name in host else meaning(each),
            ]
            for name, each in (algorithm.parameters.declared() | host).items()
        ]
        lines += table(algorithm.name, ["flag", "in run", "in forecast", "searched", "meaning"], rows)
    return "\n".join(lines)


def test_every_setting_and_parameter_is_documented():
    assert {name for group in GROUPS.values() for name in group.declared()} >= settings.Settings.declared().keys()
    assert SETTINGS_PAGE.read_text(encoding="utf-8") == settings_page(), "Run python tests/test_docs.py"


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_demo_and_the_manuals_examples_run(tmp_path):
    pages = [(ROOT / "docs" / name).read_text("utf-8") for name in ("usage.md", "forecasting.md", "comparing.md")]
    commands = [line for page in pages for line in re.findall(r"(?m)^fitbook .*demo.*$", page)]
    scripts = [script for page in pages for script in re.findall(r"(?s)```python\n(.*?)```", page)]
    # One process for all, since each would otherwise load TensorFlow again.
    program = "from fitbook.cli import execute\n"
    for number, command in enumerate(commands):
        quick = ["--export", "none", "--jobs", "1"] if number and "predict" not in command else []
        program += f"assert execute({[*shlex.split(command)[1:], *quick]!r}) == 0\n"
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", program + "".join(scripts)], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode("utf-8")
    assert len(commands) >= 8
    assert len(list(tmp_path.glob("demo/*/report.html"))) == 3


if __name__ == "__main__":
    SETTINGS_PAGE.write_text(settings_page(), encoding="utf-8", newline="\n")
