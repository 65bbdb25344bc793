import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("tables")


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, encoding="utf-8", timeout=300, check=False)


def summary_of(reply):
    assert (reply.status, reply.err) == (0, "")
    return json.loads(reply.out)


def test_json_is_the_summary_and_tensorflow_makes_no_noise():
    line = "run lstm series.csv --target y --units 4 --epochs 2 --no-early-stopping --export none --out out --json"
    done = python("-m", "fitbook", *line.split())
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == Path("out/summary.json").read_text(encoding="utf-8")
    assert json.loads(done.stdout)["settings"]["early_stopping"] is False
    assert {entry.name for entry in Path("out").iterdir()} == {"summary.json", "predictions.csv", "model"}


def test_without_tensorflow_its_algorithm_says_so_and_the_others_work():
    script = """
import sys
sys.modules["tensorflow"] = None
from fitbook.cli import execute
print([execute(f"run {name} series.csv --target y --export none --out {name}".split()) for name in ("lstm", "linear")])
"""
    done = python("-c", script)
    assert done.stdout.endswith("[1, 0]\n")
    assert done.stderr.startswith("Error: This algorithm needs TensorFlow")
    assert done.stderr.count("\n") == 1
    assert not Path("lstm").exists()


def test_help_shows_an_algorithms_flags_and_imports_nothing_heavy():
    script = """
import sys
from fitbook.cli import execute
for line in ("--help", "run lstm --help", "forecast xgboost --help", "tune mlp --help", "compare --help", "plugins"):
    assert execute(line.split()) == 0
print({"tensorflow", "sklearn", "pandas", "matplotlib", "xgboost"} & sys.modules.keys())
"""
    done = python("-c", script)
    assert done.stdout.endswith("set()\n")
    assert "--early-stopping / --no-early-stopping" in done.stdout
    assert "--hidden-layers" in done.stdout


def test_the_closing_table_has_the_baseline_and_the_folder(cli):
    reply = cli("run linear series.csv --target y --export none --out out")
    assert (reply.status, reply.err) == (0, "")
    rmse = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))["baseline"]["metrics"]["rmse"]
    assert any("baseline (last-value)" in line and f"{rmse:.4g}" in line for line in reply.out.splitlines())
    assert reply.out.endswith("Results: out\n")


def test_a_flag_beats_the_config_file_which_beats_the_default(cli):
    Path("settings").mkdir()
    Path("settings/job.toml").write_text(
        'algorithm = "mlp"\ndata = "../rows.csv"\ntarget = "y"\nmax-iter = 3\nhidden_layers = [5, 4]\n'
        'normalize = false\nalpha = 0.5\nexport = "none"\n',
        encoding="utf-8",
    )
    settings = summary_of(cli("run --config settings/job.toml --alpha 0.0001 --normalize --json"))["settings"]
    expected = {"alpha": 0.0001, "normalize": True, "max_iter": 3, "hidden_layers": [5, 4], "activation": "relu"}
    assert {name: settings[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("command", "config", "message"),
    [
        ("run linear", "epoch = ", "not valid UTF-8 TOML"),
        ("run linear", "window_sise = 3", "'window_size'"),
        ("run linear", "folds = 2", "fitbook forecast"),
        ("run linear", "plugins = ['mine.py']", "`plugin`"),
        ("compare", "models = 3", "No algorithm named '3'"),
        ("tune linear", "resume = 3", "no search to resume"),
    ],
)
def test_a_bad_config_file_is_refused(cli, command, config, message):
    Path("job.toml").write_text(config, encoding="utf-8")
    reply = cli(f"{command} series.csv --target y --config job.toml")
    assert reply.status == 2
    assert message in reply.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "Name an algorithm"),
        ("run mpl rows.csv --target y", "Did you mean 'mlp'"),
        ("run mlp", "Name the data file"),
        ("run mlp absent.csv --target y", "absent.csv"),
        ("run mlp rows.csv", "--target"),
        ("run mlp rows.csv --target nose", "'noise'"),
        ("run mlp rows.csv --target y --max-iter 0", "--max-iter"),
        ("run mlp rows.csv --target y --units 3", "--units"),
        ("run mlp rows.csv --target y --export exel", "'excel'"),
        ("run mlp rows.csv --target y --config absent.toml", "absent.toml"),
        ("forecast linear series.csv --target y", "--horizon"),
        ("compare rows.csv --target y", "--models"),
        ("compare rows.csv --target y --models mlp --set mlp.alpha", "NAME=VALUE"),
        ("tune mlp rows.csv --target y --export exel", "'excel'"),
        ("tune --resume absent", "no search to resume"),
    ],
)
def test_wrong_input_is_status_two_and_leaves_nothing(cli, line, message):
    reply = cli(line)
    assert (reply.status, reply.out) == (2, "")
    assert message in reply.err
    assert "Traceback" not in reply.err
    assert not Path("results").exists()


def test_any_other_failure_is_status_one_with_a_traceback_only_on_request(cli, monkeypatch):
    monkeypatch.setattr("fitbook.studies.api.open_study", lambda *_: 1 / 0)
    line = "run linear series.csv --target y --export none"
    assert cli(line) == (1, "", "Error: ZeroDivisionError: division by zero (--debug shows where)\n")
    assert "Traceback" in cli(f"{line} --debug").err


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("run", "mlp rows.csv --target y --max-iter 5 --space hidden_layers=3;8,4 --space alpha=0.01..1"),
        ("run", "linear series.csv --target y --space window_size=2,9,30"),
        ("forecast", "xgboost stores.csv --target sales --series store --horizon 2 --n-estimators 5"),
    ],
)
def test_best_toml_reproduces_the_winner(cli, command, line):
    tuned = summary_of(cli(f"tune {line} --trials 3 --jobs 1 --export none --out tuned --json"))
    again = summary_of(cli(f"{command} {' '.join(line.split()[:2])} --config tuned/best.toml --out again --json"))
    assert (again["metrics"], again["settings"]) == (tuned["metrics"], tuned["settings"])
    assert Path("again/predictions.csv").read_bytes() == Path("tuned/predictions.csv").read_bytes()


def test_a_second_search_starts_from_best_toml(cli):
    line = "tune xgboost rows.csv --trials 2 --jobs 1 --json"
    first = summary_of(cli(f"{line} --target y --n-estimators 5 --export none --out first"))
    second = summary_of(cli(f"{line} --config first/best.toml --space max_depth=1,2 --out second"))
    assert second["settings"] == first["settings"] | {"max_depth": second["settings"]["max_depth"]}


def test_compare_writes_a_leaderboard_and_a_folder_a_model(cli):
    Path("job.toml").write_text("[set]\nxgboost.n_estimators = 5\nxgboost.max_depth = 9\n", encoding="utf-8")
    line = "compare series.csv --target y --models linear,xgboost --config job.toml --set xgboost.max-depth=2"
    summary = summary_of(cli(f"{line} --jobs 1 --export none --out out --json"))
    leaderboard = pd.read_csv("out/leaderboard.csv")
    assert list(leaderboard) == ["model", "rmse", "mae", "r2", "seconds", "p_value"]
    assert leaderboard["model"][0] == summary["winner"]
    own = json.loads(Path("out/xgboost/summary.json").read_text(encoding="utf-8"))["settings"]
    assert (own["n_estimators"], own["max_depth"]) == (5, 2)


@pytest.mark.parametrize("command", ["forecast linear", "compare --models linear,naive", "tune linear --trials 2"])
def test_the_sheet_of_missing_future_values_works_once_filled(cli, command):
    line = f"{command} stores.csv --target sales --series store --horizon 2 --known promo --export none --jobs 1"
    reply = cli(line)
    [sheet] = Path("results").iterdir()
    assert reply.status == 2
    assert str(sheet) in reply.err
    blank = pd.read_excel(sheet, engine="openpyxl")
    assert (list(blank), len(blank), blank["promo"].count()) == (["store", "date", "promo"], 6, 0)
    blank.assign(promo=1).to_excel(sheet, index=False)
    assert cli(f"{line} --out out --future", sheet).status == 0
    forecast = pd.read_csv(next(Path("out").rglob("forecast.csv")))
    assert list(forecast) == ["store", "date", "step", "predicted", "lower", "upper"]
    assert pd.to_datetime(forecast["date"]).tolist() == blank["date"].tolist()


def test_an_algorithms_flag_may_come_before_its_name(cli):
    assert summary_of(cli("run --max-iter 3 mlp rows.csv --target y --export none --json"))["settings"]["max_iter"] == 3
