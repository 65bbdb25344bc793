import json
import os
import sys
from datetime import datetime
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("tables")
RUN = "run linear series.csv --target y"
_EXPORTER = """
import errno
from fitbook.plugin import Exporter, hookimpl

@hookimpl
def describe_exporter():
    return Exporter("broken", "Fails part way.")

@hookimpl
def export(destination):
    (destination.folder / "half.txt").touch()
    raise {error}
"""


def broken_exporter(error):
    Path("broken.py").write_text(_EXPORTER.format(error=error), encoding="utf-8")
    return "--plugin broken.py --export broken"


def test_a_folder_that_holds_anything_is_refused_and_an_empty_one_is_used(cli):
    Path("out").mkdir()
    Path("out/mine.txt").write_text("mine", encoding="utf-8")
    reply = cli(f"{RUN} --export none --out out")
    assert reply.status == 2
    assert "not empty" in reply.err
    assert [entry.read_text(encoding="utf-8") for entry in Path("out").iterdir()] == ["mine"]
    Path("out/mine.txt").unlink()
    assert cli(f"{RUN} --export none --out out").status == 0


def test_two_runs_in_one_second_get_two_folders(cli, monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls):
            return cls(2030, 1, 2, 3, 4, 5)

    monkeypatch.setattr("fitbook.studies.folder.datetime", Stopped)
    assert [cli(f"{RUN} --export none").status for _ in range(2)] == [0, 0]
    finished = sorted(path.parent.name for path in Path("results").glob("*/summary.json"))
    assert finished == ["linear_20300102_030405", "linear_20300102_030405_2"]


@pytest.mark.parametrize("out", ["series.csv", "series.csv/out", "locked/out"])
def test_a_folder_that_cannot_be_written_is_found_before_the_data_is_read(cli, out):
    if out.startswith("locked"):
        if sys.platform == "win32" or os.geteuid() == 0:
            pytest.skip("Permission bits do not bind this user")
        Path("locked").mkdir(mode=0o500)
    before = Path("series.csv").read_bytes()
    reply = cli(f"run linear absent.csv --target y --export none --out {out}")
    assert reply.status == 2
    assert "Cannot write to the folder" in reply.err
    assert Path("series.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [("KeyboardInterrupt", 130, "Interrupted"), ("OSError(errno.ENOSPC, 'No space left')", 1, "No space left")],
)
def test_ctrl_c_or_a_full_disk_leaves_no_folder(cli, error, status, message):
    reply = cli(f"{RUN} {broken_exporter(error)} --out deep/out")
    assert (reply.status, reply.out) == (status, "")
    assert message in reply.err
    assert not Path("deep").exists()


def test_ctrl_c_in_training_is_not_taken_for_its_end(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("fitbook.cli.progress.Progress.epoch", interrupt)
    assert cli("run mlp rows.csv --target y --export none").status == 130
    assert not Path("results").exists()


def test_one_exporters_failure_spares_the_other_outputs(cli):
    reply = cli(f"{RUN} {broken_exporter('ValueError(7)')},repro --out out --json")
    assert reply.status == 1
    assert "broken failed in export" in reply.err
    assert "broken failed in export" in json.loads(reply.out)["notes"][-1]
    assert Path("out/predictions.csv").exists()
    assert len(list(Path("out").glob("repro_*.py"))) == 1
