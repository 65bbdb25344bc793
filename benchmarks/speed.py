"""Runs fitbook and its rival in turn, as whole processes, and prints the median ratio, peak memory and both errors.

Usage: python benchmarks/speed.py DATA_DIR [--peers PYTHON] [--repeats N] [JOB ...]
docs/performance.md says what DATA_DIR holds. Jobs whose rival needs the peers' environment run only with --peers.
"""

import argparse
import itertools
import json
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measure import FITBOOK, beside_truth, forecast_flags, measure, wape

RIVALS = Path(__file__).resolve().parent / "rivals"


class Job(NamedTuple):
    ours: list
    rival: list
    target: float
    """The rival's time over ours."""
    metric: str = ""
    only_training: bool = False
    case: Path | None = None
    status: int = 0


def jobs(data, peers):
    python, out = sys.executable, ["--out", "ours", "--json"]
    ett, bike = data / "series/ETTh1.csv", data / "series/bike_day.csv"
    melbourne, recruit = data / "series/melbourne_min_temp.csv", data / "panels/recruit-1"

    def lstm(path, target, times):
        ours = ["run", "lstm", path, "--target", target, "--epochs", 50, "--no-early-stopping", *out]
        return Job(ours, [python, RIVALS / "plain_lstm.py", path, target, "theirs"], times, "rmse")

    def training(interpreter, library, times, **trial):
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in trial.items()
        ]
        ours = ["run", "lstm", ett, "--target", "OT", "--no-early-stopping", "--export", "none", *flags, *out]
        rival = [interpreter, RIVALS / "plain_training.py", library, ett, "OT", json.dumps([trial])]
        return Job(ours, rival, times, "rmse", only_training=True)

    def mlp(name, target, times):
        path = data / "tabular" / name
        rival = [python, RIVALS / "plain_mlp.py", path, target, "theirs"]
        return Job(["run", "mlp", path, "--target", target, *out], rival, times, "r2")

    def forecast(algorithm, peer, times, *flags):
        rival = [peers, RIVALS / "peer_forecast.py", peer, recruit]
        return Job(["forecast", algorithm, *forecast_flags(recruit), *flags, *out], rival, times, "wape", case=recruit)

    grid = {"window_size": (12, 24), "units": (32, 64), "learning_rate": (0.0003, 0.001, 0.003)}
    trials = [dict(zip(grid, point, strict=True), patience=10) for point in itertools.product(*grid.values())]
    spaces = [f"--space={name}={','.join(map(str, values))}" for name, values in grid.items()]
    large, bare = {"window_size": 96, "units": 128, "batch_size": 128, "epochs": 5}, ["--folds", 0, "--export", "none"]
    return {
        "lstm-etth1": lstm(ett, "OT", 4),
        "lstm-bike": lstm(bike, "cnt", 2.5),
        "attention": training(python, "keras", 3, use_attention=True, num_layers=2, epochs=15),
        "large-keras": training(python, "keras", 1.5, **large),
        "large-torch": training(peers, "torch", 1.5, **large),
        "mlp-california": mlp("california_housing.csv", "median_house_value", 2),
        "mlp-concrete": mlp("concrete.csv", "strength", 1),
        "forecast-lstm": forecast("lstm", "neuralforecast_lstm", 3),
        "forecast-lstm-bare": forecast("lstm", "neuralforecast_lstm_64", 2, *bare),
        "forecast-xgboost-bare": forecast("xgboost", "mlforecast_xgboost", 1, *bare),
        "tune": Job(
            ["tune", "lstm", melbourne, "--target", "Temp", "--search", "grid", *spaces, *out],
            [python, RIVALS / "plain_training.py", "keras", melbourne, "Temp", json.dumps(trials)],
            4,
            "rmse",
        ),
        "help": Job(["--help"], [python, "-c", "import click"], 1 / 4),
        "plugins": Job(["plugins"], [python, "-c", "import click"], 1 / 4),
        "typo": Job(["run", "lstm", bike, "--target", "count"], [python, "-c", "import pandas"], 1 / 2, status=2),
    }


def one_round(job):
    """For each side: whole seconds, training seconds, megabytes, and the error."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = measure([FITBOOK, *job.ours], folder, job.status), measure(job.rival, folder)
        if not job.metric:
            return (ours.seconds, 0, ours.megabytes, 0), (theirs.seconds, 0, theirs.megabytes, 0)
        summary, said = json.loads(ours.output), json.loads(theirs.output.splitlines()[-1])
        if job.case:
            errors = wape(beside_truth(Path(folder, "ours"), job.case)), said["wape"]
        else:
            errors = summary["metrics"]["test"][job.metric], said["metrics"]["test"][job.metric]
    return (
        (ours.seconds, summary["seconds"]["train"], ours.megabytes, errors[0]),
        (theirs.seconds, said.get("train_seconds", 0), theirs.megabytes, errors[1]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_intermixed_args()
    print(
        "| job | fitbook s | rival s | ratio | target | training ratio | MB, fitbook / rival | error, fitbook / rival |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, job in jobs(given.data.resolve(), given.peers).items():
        if (given.jobs and name not in given.jobs) or job.rival[0] is None:
            continue
        rounds = [one_round(job) for _ in range(given.repeats)]
        ours, theirs = ([median(figure) for figure in zip(*side, strict=True)] for side in zip(*rounds, strict=True))
        timed = int(job.only_training)
        ratio = median(rival[timed] / own[timed] for own, rival in rounds)
        training = f"{median(rival[1] / own[1] for own, rival in rounds):.2f}" if theirs[1] and name != "tune" else ""
        error = f"{job.metric} {ours[3]:.4g} / {theirs[3]:.4g}" if job.metric else ""
        print(
            f"| {name} | {ours[timed]:.2f} | {theirs[timed]:.2f} | {ratio:.2f} | {job.target:g} | {training} "
            f"| {ours[2]:.0f} / {theirs[2]:.0f} | {error} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
