"""Each fault is one edit to a sound plugin, and the check that is meant for it says what to change."""

import pytest

from fitbook.testing import CheckFailed, CheckSkipped, checks_for

ALGORITHM = """
from fitbook.plugin import Algorithm, Parameters, Trained, hookimpl, param

class Own(Parameters):
    penalty: float = param(1.0, "The L2 penalty.", above=0, search=(0.1, 10.0), log=True)

@hookimpl
def describe_algorithm():
    return Algorithm("subject", "Ridge regression.", Own)

@hookimpl
def preprocess(rows, roles):
    from fitbook.plugin import Encoder
    return Encoder.fit(rows, roles)

@hookimpl
def build_model():
    return {}

@hookimpl
def train(training, problem, parameters):
    import numpy as np
    x, y = training.x, np.eye(problem.classes)[training.y] if problem.classes else training.y
    x = np.column_stack([x, np.ones(len(x))])
    weights = np.linalg.solve(x.T @ x + parameters.penalty * np.eye(x.shape[1]), x.T @ y)
    return Trained(weights)

@hookimpl
def predict(model, samples, problem):
    import numpy as np
    out = samples.x @ model[:-1] + model[-1]
    return np.eye(problem.classes)[out.argmax(axis=1)] if problem.classes else out

@hookimpl
def build_report(layout):
    return layout.report()

@hookimpl
def save_model(model, folder):
    import numpy as np
    np.save(folder / "w.npy", model)
    return [folder / "w.npy"]

@hookimpl
def load_model(folder):
    import numpy as np
    return np.load(folder / "w.npy")
"""
EXPORTER = """
from fitbook.plugin import Exporter, hookimpl

@hookimpl
def describe_exporter():
    return Exporter("subject", "The verdict.")

@hookimpl
def export(report, destination):
    path = destination.folder / "verdict.txt"
    path.write_text(report.verdict, encoding="utf-8")
    return [path]
"""
METRIC = """
from fitbook.plugin import hookimpl

@hookimpl
def evaluate(actual, predicted, probabilities, task):
    import numpy as np
    if task == "classification":
        return {"confidence": probabilities.max(axis=1).mean()}
    return {"bias": np.mean(predicted - actual)}
"""


def before(line, added):
    return {line: f"{added}\n    {line}"}


def encoded(change):
    return {"Encoder.fit(rows,": f"Encoder.fit({change},"}


TRAINED, OUT, WROTE = "return Trained(weights)", "samples.x @ model[:-1] + model[-1]", "return [path]"
SAVE, LOAD, BIAS = 'np.save(folder / "w.npy", model)', 'np.load(folder / "w.npy")', "np.mean(predicted - actual)"
WEIGHTS = "(folder / 'w.npy')"
FAULTS = [
    (ALGORITHM, {"class Own": "import numpy\nclass Own"}, "light import", "imports numpy.*inside the hooks"),
    (ALGORITHM, {"(0.1, 10.0)": "(0.0, 10.0)"}, "search ranges", "narrow the search. --penalty"),
    (ALGORITHM, {"(0.1, 10.0)": "(0.1, 1.0, 10.0)"}, "search ranges", "or as a list"),
    (ALGORITHM, {TRAINED: "return Trained(weights, history=0.5)"}, "shapes (rows)", "train: .*history"),
    (ALGORITHM, {"else out": "else out[:-1]"}, "shapes (rows)", "not numbers of shape"),
    (ALGORITHM, {"else out": "else out.squeeze()"}, "shapes (rows)", "single sample"),
    (ALGORITHM, {"else out": "else out[: len(samples)]"}, "shapes (direct forecast)", "not numbers of shape"),
    (ALGORITHM, {"np.eye(problem.classes)[out.argmax(axis=1)]": "out * 3"}, "shapes (rows, 3 classes)", "softmax"),
    (ALGORITHM, encoded("rows.astype({roles.target: float})"), "text labels (rows, 3 classes)", "works when.*numbers"),
    (ALGORITHM, encoded("rows.replace({'High': 'high'})"), "text labels (rows, 3 classes)", "its classes are"),
    (ALGORITHM, before(TRAINED, "training.x[:] *= 2"), "unchanged inputs (rows)", "train changed `training`"),
    (ALGORITHM, before("out =", "samples.matrix[0] += 1"), "unchanged inputs (windows)", "predict changed `samples`"),
    (ALGORITHM, before("return Encoder", "rows['new'] = 1"), "unchanged inputs (rows)", "preprocess changed `rows`"),
    (ALGORITHM, {TRAINED: "return Trained(weights * 0)"}, "learns (recursive forecast)", "r2 on an easy signal"),
    (ALGORITHM, {"out.argmax": "out[:, ::-1].argmax"}, "learns (windows, 3 classes)", "one column a class code"),
    (
        ALGORITHM,
        before(TRAINED, "weights += np.random.default_rng().random(9)[:1]"),
        "same seed (rows)",
        "problem.seed",
    ),
    (ALGORITHM, encoded("rows.sample(frac=0.5)"), "same seed (rows)", "two encoders"),
    (ALGORITHM, before(TRAINED, "weights += training.matrix.mean()"), "no look-ahead (rows)", "test rows changed"),
    (ALGORITHM, before(TRAINED, "weights += training.matrix.std()"), "no look-ahead (direct forecast)", "test rows"),
    (ALGORITHM, {OUT: f"{OUT} - samples.x.mean()"}, "no look-ahead (windows)", "predicted with it"),
    (
        ALGORITHM,
        {OUT: f"{OUT} + samples.matrix[:, -1].take(samples.last + 1, mode='clip')"},
        "no look-ahead (windows)",
        "rows that come after",
    ),
    (ALGORITHM, {"report()": "report(charts=['scater'])"}, "report (rows)", "subject failed in build_report.*scatter"),
    (ALGORITHM, {"report()": "report(titles={'raw': 'x', 'test': 'X'})"}, "report (rows)", "same title"),
    (ALGORITHM, {SAVE: SAVE.replace("model", "model.round(1)")}, "save and reload", "predicts differently"),
    (ALGORITHM, {SAVE: "globals()['kept'] = model", LOAD: "kept"}, "save and reload", "load_model: NameError"),
    (
        ALGORITHM,
        {
            SAVE: f"import pickle, zlib; {WEIGHTS}.write_bytes(zlib.compress(pickle.dumps(model)))",
            f"return {LOAD}": f"import pickle, zlib; return pickle.loads(zlib.decompress({WEIGHTS}.read_bytes()))",
        },
        "no pickle",
        "uses pickle.*numpy",
    ),
    (EXPORTER, before(WROTE, "report.scores.frame"), "every result", "no backtest"),
    (
        EXPORTER,
        before(
            WROTE, "[mark.names for chart in report.charts for mark in chart.panels[0].marks if 'Dots' in str(mark)]"
        ),
        "every chart",
        "a chart with Dots; several panels|a chart with Dots\\.",
    ),
    (
        EXPORTER,
        before(WROTE, "[sheet.frame.iloc[0] for sheet in report.sheets]"),
        "every table",
        "a table with no rows",
    ),
    (EXPORTER, before(WROTE, "open('log.txt', 'w').close()"), "stays in the folder", "log.txt"),
    (EXPORTER, before(WROTE, "open(__file__ + '.log', 'a').close()"), "stays in the folder", "subject.py.log"),
    (EXPORTER, {WROTE: "return []"}, "returned paths", "differ: verdict.txt"),
    (EXPORTER, before(WROTE, "report.scores.frame['new'] = 1"), "unchanged inputs", "changed the report"),
    (
        METRIC,
        {"@hookimpl": "@hookimpl(wrapper=True)\ndef load_model():\n    yield\n\n@hookimpl"},
        "runs (rows)",
        "subject failed in load_model: its wrapper returned None",
    ),
    (METRIC, {BIAS: "predicted - actual"}, "shapes", "single numbers"),
    (METRIC, {"probabilities.max(axis=1)": "actual.astype(int)"}, "text labels", "Labels are text"),
    (METRIC, {BIAS: "1 / float(actual.sum())"}, "awkward values", "all zero; return NaN"),
    (METRIC, before('return {"bias"', "actual.sort()"), "unchanged inputs", "changed its arguments"),
    (METRIC, {BIAS: "np.random.default_rng().random()"}, "same result", "fixed seed"),
    (METRIC, {'"bias"': '"mae"'}, "own names", "its own mae"),
]
SOUND = {"algorithm": ALGORITHM, "exporter": EXPORTER, "metric": METRIC}


@pytest.fixture
def written(tmp_path):
    def write(source, edits=None):
        for old, new in (edits or {}).items():
            assert source.count(old) == 1
            source = source.replace(old, new)
        # Files of equal text share a module, whose __file__ would be an earlier test's.
        (tmp_path / "subject.py").write_text(f"{source}# {tmp_path.name}", encoding="utf-8")
        return tmp_path / "subject.py"

    return write


def checks_of(file):
    return {check.name: check for check in checks_for("subject", plugins=[file])}


@pytest.mark.parametrize(("source", "edits", "name", "advice"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_fails_its_check(written, source, edits, name, advice):
    with pytest.raises(CheckFailed, match=f"(?s){advice}"):
        checks_of(written(source, edits))[name]()


@pytest.mark.parametrize("kind", SOUND)
def test_the_sound_plugin_passes_and_each_of_its_checks_has_a_fault(written, cli, kind):
    file = written(SOUND[kind])
    reply = cli("check subject --plugin", file)
    checks = checks_of(file).values()
    assert (reply.status, reply.out.splitlines()[-1]) == (0, f"subject: {len(checks)} passed.")
    # `loads` is failed through real entry points, in tests/host.
    faulted = {"loads", "light import"} | {
        name.split(" (")[0] for source, _, name, _ in FAULTS if source is SOUND[kind]
    }
    assert {check.rule for check in checks} == faulted


def test_one_fault_does_not_fail_the_checks_that_depend_on_it(written):
    checks = checks_of(written(ALGORITHM, before(TRAINED, "weights += np.random.default_rng().random()")))
    with pytest.raises(CheckSkipped, match="same seed"):
        checks["no look-ahead (rows)"]()


def test_the_command_gives_the_reason_once_and_the_line(written, cli):
    file = written(ALGORITHM, before(TRAINED, "1 / 0"))
    line = file.read_text(encoding="utf-8").splitlines().index("    1 / 0") + 1
    reply = cli("check subject --plugin", file)
    assert reply.status == 1
    assert "FAILED   shapes (rows)\n         The plugin subject failed in train: ZeroDivisionError" in reply.out
    assert f"{file}, line {line}" in reply.out
    assert "As in shapes (rows)." in reply.out
    assert "skipped  learns (rows)" in reply.out


def test_settings_reach_the_fits(written):
    checks = checks_for("subject", plugins=[written(ALGORITHM)], penalty=1e9)
    with pytest.raises(CheckFailed, match="easy signal"):
        next(check for check in checks if check.rule == "learns")()


@pytest.mark.parametrize(
    ("line", "offer"), [("check lsmt", "Did you mean 'lstm'"), ("check mlp --set max-itr=3", "Did you mean 'max_iter'")]
)
def test_a_mistyped_name_is_the_users_error(cli, line, offer):
    reply = cli(line)
    assert reply.status == 2
    assert offer in reply.err
