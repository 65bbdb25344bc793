"""The checks of an algorithm."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from fitbook.descriptors import Algorithm
from fitbook.errors import FitbookError, InputError, nearest
from fitbook.job import accepted, make_job
from fitbook.testing.cases import LABELS, TARGET, cases_for
from fitbook.testing.contract import Check, CheckFailed, CheckSkipped, Subject, require, same
from fitbook.testing.reloading import saving_checks
from fitbook.testing.trial import Trial, close, scrambled, some_of


def algorithm_checks(subject: Subject, algorithm: Algorithm) -> list[Check]:
    # A mistyped setting is the caller's mistake, not the plugin's.
    make_job(algorithm, {"target": TARGET, **subject.settings}, forecasts=False)
    trials = [Trial(subject, case) for case in cases_for(algorithm)]
    checks = [Check("search ranges", partial(_search_ranges, algorithm))]
    for trial in trials:
        rules = {
            "shapes": _shapes,
            "text labels": _text_labels if trial.case.classes else None,
            "unchanged inputs": _unchanged_inputs,
            "learns": _learns if algorithm.learns else None,
            "same seed": None if trial.case.variant else _same_seed,
            "no look-ahead": None if trial.case.variant else _no_look_ahead,
            "report": _report,
        }
        checks += [Check(rule, partial(test, trial), trial.case.name) for rule, test in rules.items() if test]
    return checks + saving_checks(subject, trials)


def _search_ranges(algorithm: Algorithm) -> None:
    declared = accepted(algorithm, None)
    own = {name: parameter.search for name, parameter in algorithm.parameters.declared().items() if parameter.search}
    for name, values in {**algorithm.search, **own}.items():
        require(name in declared, f"Its `search` names {name!r}, which is no setting. {nearest(name, declared)}")
        try:
            converted = [declared[name].convert(value) for value in values]
        except InputError as error:
            raise CheckFailed(f"`tune` would try a value that is refused; narrow the search. {error}") from error
        if isinstance(values, tuple):
            ordered = len(values) == 2 and converted[0] < converted[1]
            require(ordered, f"Write the search for {name} as a (low, high) tuple, or as a list of values.")
            require(not declared[name].log or converted[0] > 0, f"With log=True, search {name} above zero only.")


def _shapes(trial: Trial) -> None:
    if isinstance(failure := trial.attempt.result, FitbookError):
        claim = "needs_windows=True" if trial.case.kind == "rows" else "`tasks`"
        raise CheckFailed(
            f"{failure}\nMend that, or if it is not meant for this case, say so in its descriptor with {claim}."
        ) from failure
    try:
        trial.predict(some_of(trial.probe, slice(1)))
    except FitbookError as error:
        raise CheckFailed(f"{error}\nIt was given a single sample; keep the first axis, and do not squeeze.") from error
    if trial.case.classes:
        require(
            trial.output.min() >= 0 and np.allclose(trial.output.sum(axis=1), 1, atol=1e-3),
            "predict must return probabilities, which are not negative and sum to 1 in each row. Apply a softmax.",
        )


def _text_labels(trial: Trial) -> None:
    assert trial.result
    advice = "Labels may be any text: let Encoder.fit turn them into codes, and do not take them for numbers."
    if isinstance(result := trial.with_text_labels.result, FitbookError):
        raise CheckFailed(f"{result}\nIt works when the labels are numbers. {advice}") from result
    found, labels = set(result.outcome.classes), set(LABELS[: trial.case.classes])
    require(found == labels, f"The labels are {sorted(labels)}, but its classes are {sorted(found)}. {advice}")


def _unchanged_inputs(trial: Trial) -> None:
    assert trial.result
    changes = "; ".join(dict.fromkeys(trial.attempt.watcher.changed))
    require(not changes, f"{changes}. Other fits read the same data, so work on a copy: `x = x - m`, not `x -= m`.")


def _learns(trial: Trial) -> None:
    """It must halve the errors of the best constant."""
    outcome, metric, constant = trial.result.outcome, "r2", 0.0
    if trial.case.classes:
        metric, constant = "accuracy", outcome.points.part("test").values["actual"].value_counts(normalize=True).max()
    score, least = outcome.metrics["test"][metric], (1 + constant) / 2
    order = "one column a class code, in order" if trial.case.classes else "values on the scale of `training.y`"
    require(
        score >= least,
        f"Its test {metric} on an easy signal is {score:.2f}, below {least:.2f}. See that train returns the fitted "
        f"model, that predict gives {order}, and that its defaults suit 300 samples. A baseline declares learns=False.",
    )


def _same_seed(trial: Trial) -> None:
    assert trial.result
    rows, roles, encoder = trial.attempt.watcher.encodings[0]
    require(
        same(trial.stages.preprocess(rows.copy(), roles), encoder),
        "preprocess gave two encoders for the same rows. Take the randomness out of it.",
    )
    require(
        trial.repeats,
        "Two fits with the same seed predict differently. Seed every random choice with `problem.seed`, "
        "as in random_state=problem.seed, and keep nothing from one fit to the next.",
    )


def _no_look_ahead(trial: Trial) -> None:
    if not trial.repeats:
        raise CheckSkipped("It has to pass `same seed` first.")
    advice = "`matrix` also holds test rows and later steps; read it through `x` or `gather`."
    require(trial.ignores_held_out_rows, f"Changing the test rows changed the trained model. {advice}")
    middle = len(trial.probe) // 2
    alone = some_of(trial.probe, slice(middle, middle + 1))
    require(
        close(trial.predict(alone)[0], trial.output[middle]),
        "A sample's prediction depends on the samples that are predicted with it, which may be later ones. "
        "Compute means, scales and the like in train, and keep them in the model.",
    )
    changed = replace(alone, matrix=scrambled(alone, alone.last, trial.case, targets=False))
    require(
        close(trial.predict(changed)[0], trial.output[middle]),
        f"A prediction changed with rows that come after its sample. {advice}",
    )


def _report(trial: Trial) -> None:
    report = trial.result.report()
    for what, names in (
        ("sheets have the same title", [sheet.title.casefold() for sheet in report.sheets]),
        ("charts have the same file name", [chart.name.casefold() for chart in report.charts]),
    ):
        require(len(set(names)) == len(names), f"Two of its {what}; rename one in build_report.")
