import numpy as np
import pandas as pd
import pytest

from fitbook.scoring.intervals import bounds, conformal_widths, later_coverage


def points_with(errors, noise=1.0):
    """`errors` is [origin, step]."""
    origin, step = np.indices(np.shape(errors)).reshape(2, -1)
    columns = {"origin": origin, "step": step + 1, "actual": np.ravel(errors), "predicted": 0.0}
    return pd.DataFrame(columns | {"noise": noise, "floor": -np.inf})


def test_a_width_is_the_conformal_rank_of_its_steps_errors_in_units_of_noise():
    errors = np.arange(1.0, 20)[:, None] * [1, -10]
    assert conformal_widths(points_with(errors, noise=2.0), 2, 80).tolist() == [16 / 2, 160 / 2]


def test_steps_with_too_few_errors_share_theirs():
    assert conformal_widths(points_with([[1.0, 2, 3], [4, 5, 6], [7, 8, 9]]), 3, 80).tolist() == [8, 8, 8]


def test_bounds_scale_with_the_series_and_stop_at_its_floor():
    points = pd.DataFrame({"step": [1, 2], "predicted": 5.0, "noise": [1.0, 4], "floor": [-np.inf, 0]})
    assert np.array(bounds(points, np.array([2.0, 3]))).tolist() == [[3, 0], [7, 17]]


@pytest.mark.parametrize("level", [50, 80, 95])
def test_coverage_is_the_level_even_with_heavy_tails(level):
    errors = np.random.default_rng(0).standard_t(2, size=(4000, 3)) * [1, 2, 3]
    assert later_coverage(points_with(errors), 3, level) == pytest.approx(level / 100, abs=0.02)


def test_coverage_is_not_measured_on_the_errors_that_calibrated_it():
    errors = np.repeat([1.0, 5.0], 20)[:, None]
    assert later_coverage(points_with(errors), 1, 80) == 0
    assert later_coverage(points_with([[1.0]]), 1, 80) is None
