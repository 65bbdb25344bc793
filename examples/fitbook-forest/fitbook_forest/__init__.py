"""A random forest."""

from typing import TYPE_CHECKING

from fitbook.plugin import Algorithm, Parameters, hookimpl, param

if TYPE_CHECKING:
    from fitbook.plugin import Problem


class ForestParameters(Parameters):
    trees: int = param(100, "Trees in the forest.", min=1)
    min_samples_leaf: int = param(1, "The fewest samples in a leaf.", min=1, search=(1, 30), log=True)
    max_features: float = param(0.5, "The share of inputs that a split tries.", above=0, max=1, search=(0.1, 1.0))
    max_samples: float = param(1.0, "The share of samples that a tree draws.", above=0, max=1)


@hookimpl
def describe_algorithm() -> Algorithm:
    # A forecast has a noisy row for each series, origin and step, so its trees are fewer and coarser.
    lighter = {"trees": 50, "min_samples_leaf": 10, "max_features": 0.2, "max_samples": 0.3}
    return Algorithm("forest", "Random forest.", ForestParameters, title="Random forest", forecast_defaults=lighter)


@hookimpl
def build_model(problem: "Problem", parameters: ForestParameters) -> object:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    options = parameters.values()
    forest = RandomForestClassifier if problem.classes else RandomForestRegressor
    return forest(options.pop("trees"), **options, random_state=problem.seed)
