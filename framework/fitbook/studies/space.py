"""What a search may try, and in which order."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from fitbook.errors import InputError, nearest
from fitbook.job import Job
from fitbook.parameters import Parameter, as_text

_GRID_POINTS = 3
_RANDOM_TRIALS_BEFORE_TPE = 5


class Dimension(NamedTuple):
    parameter: Parameter
    distribution: BaseDistribution
    """Optuna sees a choice as its text, which also suits a tuple such as 64,32."""

    def value(self, drawn: Any) -> Any:
        return self.parameter.convert(drawn)

    def grid(self) -> list[Any]:
        spread = self.distribution
        if isinstance(spread, CategoricalDistribution):
            return [self.value(choice) for choice in spread.choices]
        assert isinstance(spread, IntDistribution | FloatDistribution)
        points = (np.geomspace if spread.log else np.linspace)(spread.low, spread.high, _GRID_POINTS)
        whole = isinstance(spread, IntDistribution)
        return list(dict.fromkeys(round(point) if whole else float(f"{point:.6g}") for point in points))

    def every(self) -> Sequence[Any]:
        """All its values; for a range of fractions, which has no end of them, its grid."""
        spread = self.distribution
        return range(spread.low, spread.high + 1) if isinstance(spread, IntDistribution) else self.grid()

    def drawn(self, value: Any) -> Any:
        """The value as Optuna would have drawn it, or None if it lies outside."""
        spread = self.distribution
        if isinstance(spread, CategoricalDistribution):
            return as_text(value) if as_text(value) in spread.choices else None
        assert isinstance(spread, IntDistribution | FloatDistribution)
        return value if value is not None and spread.low <= value <= spread.high else None


Space = dict[str, Dimension]


def given_space(job: Job, given: Mapping[str, Any]) -> Space:
    searchable = _searchable(job)
    space = {}
    for key, values in given.items():
        name = key.strip().replace("-", "_")
        if name not in searchable:
            raise InputError(
                f"--space: {job.algorithm.name} has no setting {key!r} to search. {nearest(name, searchable)}"
            )
        parameter = searchable[name]
        if isinstance(values, str) and ".." in values:
            values = tuple(values.split("..", 1))
        elif isinstance(values, str):
            values = values.split(";" if parameter.many else ",")
        space[name] = _dimension(parameter, values if isinstance(values, Sequence) else [values])
    return space


def declared_space(job: Job, fixed: Collection[str], longest_window: int) -> Space:
    """The declared ranges, less the settings that the user fixed."""
    space = {}
    for name, parameter in _searchable(job).items():
        values = job.algorithm.search.get(name, parameter.search)
        if values is None or name in fixed:
            continue
        if name == "window_size" and isinstance(values, tuple):
            values = (min(values[0], longest_window), min(values[1], longest_window))
        space[name] = _dimension(parameter, values)
    if not space:
        raise InputError(
            f"{job.algorithm.name} has nothing left to search; give ranges with --space NAME=A,B or NAME=A..B."
        )
    return space


def _searchable(job: Job) -> dict[str, Parameter]:
    # Other host settings would change the rows that trials are scored on. A baseline is its anchor.
    applies = {
        "window_size": True,
        "anchor": job.algorithm.learns and job.takes_anchor,
        "strategy": job.forecasts,
        "target_history": job.algorithm.learns and not job.forecasts,
    }
    host = [name for name in applies if applies[name] and job.kind != "rows"]
    return {name: job.settings.declared()[name] for name in host} | job.parameters.declared()


def _dimension(parameter: Parameter, values: Sequence[Any]) -> Dimension:
    checked = [parameter.convert(value.strip() if isinstance(value, str) else value) for value in values]
    if not checked:
        raise InputError(f"--space {parameter.name} has no values.")
    is_range = isinstance(values, tuple) and len(values) == 2
    if not is_range or parameter.many or parameter.item_type not in (int, float):
        return Dimension(parameter, CategoricalDistribution(list(dict.fromkeys(map(as_text, checked)))))
    low, high = checked
    if low > high:
        raise InputError(f"--space {parameter.name}: write the lower end first, as in {high}..{low}.")
    log = low > 0 and (parameter.log or high >= 10 * low)
    return Dimension(
        parameter, (IntDistribution if parameter.item_type is int else FloatDistribution)(low, high, log=log)
    )


class Proposer:
    """Trial 1 is the defaults. With `grid` and `random`, a trial's settings depend on its number alone."""

    def __init__(self, space: Space, method: str, defaults: Mapping[str, Any], seed: int) -> None:
        self._space, self._method, self._seed = space, method, seed
        self._defaults = {name: defaults[name] for name in space}
        self._distributions = {name: dimension.distribution for name, dimension in space.items()}
        self._grid = {name: each.grid() if method == "grid" else each.every() for name, each in space.items()}
        optuna.logging.set_verbosity(optuna.logging.WARNING)

    @property
    def most_trials(self) -> float:
        """How many different trials there are."""
        endless = any(
            isinstance(each, FloatDistribution) and not each.single() for each in self._distributions.values()
        )
        if self._method != "grid" and endless:
            return math.inf
        holds_defaults = all(self._defaults[name] in values for name, values in self._grid.items())
        return math.prod(map(len, self._grid.values())) + (not holds_defaults)

    def propose(self, number: int, earlier: Sequence[tuple[Mapping[str, Any], float | None]]) -> dict[str, Any]:
        """`earlier` has the settings of the trials before this one, each with its score if that is known."""
        tried = [dict(values) for values, _ in earlier]
        if number == 1:
            return self._defaults
        if self._method != "grid":
            seed = int(np.random.SeedSequence([self._seed, number]).generate_state(1)[0])
            study = optuna.create_study(sampler=self._sampler(seed))
            if self._method == "tpe":
                study.add_trials(filter(None, (self._as_trial(*each) for each in earlier)))
            for _ in range(20):
                drawn = study.ask(self._distributions).params
                values = {name: dimension.value(drawn[name]) for name, dimension in self._space.items()}
                if values not in tried:
                    return values
        points = (dict(zip(self._grid, point, strict=True)) for point in itertools.product(*self._grid.values()))
        return next((values for values in points if values not in tried), self._defaults)

    def _sampler(self, seed: int) -> optuna.samplers.BaseSampler:
        if self._method == "random":
            return optuna.samplers.RandomSampler(seed)
        return optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS_BEFORE_TPE)

    def _as_trial(self, values: Mapping[str, Any], score: float | None) -> optuna.trial.FrozenTrial | None:
        drawn = {name: dimension.drawn(values[name]) for name, dimension in self._space.items()}
        if score is None or None in drawn.values():
            return None
        return optuna.trial.create_trial(params=drawn, distributions=self._distributions, value=score)
