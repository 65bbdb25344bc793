import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import fitbook

NAMES = {"algorithm": "my-trees", "exporter": "plain_text", "metric": "2nd"}


def test_each_kind_passes_its_own_test_through_its_entry_point(cli, tmp_path):
    for kind, name in NAMES.items():
        assert cli(f"new-plugin {name} --kind {kind}").status == 0
        folder = tmp_path / f"fitbook-{name}"
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        (needed,) = map(Requirement, project["dependencies"])
        assert needed.name == "fitbook"
        assert fitbook.__version__ in needed.specifier
        assert f"fitbook check {name}" in (folder / project["readme"]).read_text(encoding="utf-8")
        # What an installer would write, which spares the test a build backend and the network.
        ((group, points),) = project["entry-points"].items()
        info = folder / f"{points[name]}-0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n", encoding="utf-8")
        (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {points[name]}\n", encoding="utf-8")

    environment = {
        "PYTHONPATH": os.pathsep.join(map(str, tmp_path.glob("fitbook-*"))),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v"], env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout
    for case in ("my-trees: save and reload", "plain_text: every table", "2nd: own names"):
        assert f"[{case}] PASSED" in done.stdout


@pytest.mark.parametrize("name", ["Forest", "../up", 'a"b', "森林", "tail-", "none", "lstm", "baselines", "a\n"])
def test_an_unusable_name_writes_nothing(cli, tmp_path, name):
    reply = cli("new-plugin", name)
    assert reply.status == 2
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(cli):
    assert cli("new-plugin mine").status == 0
    code = Path("fitbook-mine/fitbook_mine/__init__.py")
    code.write_text("# my work", encoding="utf-8")
    assert "exists" in cli("new-plugin mine").err
    assert code.read_text(encoding="utf-8") == "# my work"
