import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fitbook.scoring.significance import diebold_mariano, holm


def overlapping_errors(random, count, horizon):
    """The errors of an optimal forecast `horizon` steps ahead are a moving sum of shocks."""
    return np.convolve(random.normal(size=count + horizon - 1), np.ones(horizon), "valid")


def test_with_one_step_it_is_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 40)) ** 2
    paired = stats.ttest_rel(first, second)
    assert diebold_mariano(first - second) == pytest.approx((paired.statistic, paired.pvalue))


@pytest.mark.parametrize("horizon", [2, 4, 7])
def test_it_equals_statsmodels_robust_t_with_the_small_sample_correction(horizon):
    count = 80
    gaps = 0.5 + overlapping_errors(np.random.default_rng(horizon), count, horizon)
    robust = {"maxlags": horizon - 1, "kernel": "uniform", "use_correction": False}
    plain = sm.OLS(gaps, np.ones(count)).fit(cov_type="HAC", cov_kwds=robust).tvalues[0]
    statistic = plain * math.sqrt((count - horizon) * (count - horizon + 1)) / count
    p_value = 2 * stats.t.sf(abs(statistic), (count - 1) / (2 * horizon - 1))
    assert diebold_mariano(gaps, horizon) == pytest.approx((statistic, p_value))


@pytest.mark.parametrize(("count", "horizon"), [(150, 1), (150, 4), (35, 7), (70, 14)])
def test_equal_models_are_told_apart_about_one_time_in_twenty(count, horizon):
    random = np.random.default_rng(0)

    def p_value():
        first, second = (np.abs(overlapping_errors(random, count, horizon)) for _ in range(2))
        return diebold_mariano(first - second, horizon)[1]

    assert 0.035 < np.mean([p_value() < 0.05 for _ in range(3000)]) < 0.07


@pytest.mark.parametrize(("count", "horizon"), [(9, 1), (14, 7)])
def test_too_little_data_gives_no_answer(count, horizon):
    assert np.isnan(diebold_mariano(np.arange(count, dtype=float), horizon)).all()


def test_gaps_without_spread_or_with_a_negative_variance_still_get_an_answer():
    assert diebold_mariano(np.zeros(20)) == (0, 1)
    assert diebold_mariano(np.full(20, -2.0)) == (-math.inf, 0)
    assert 0.05 < diebold_mariano(np.tile([1.0, -0.99], 20), 2)[1] < 1


def test_holm_equals_statsmodels_and_leaves_out_what_was_not_tested():
    p_values = np.array([0.04, np.nan, 0.001, 0.03, 0.6, 0.7, 0.03])
    tested = np.isfinite(p_values)
    assert holm(p_values)[tested] == pytest.approx(multipletests(p_values[tested], method="holm")[1])
    assert np.isnan(holm(p_values)[1])
