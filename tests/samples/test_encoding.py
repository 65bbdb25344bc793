import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fitbook.samples.dataset import filled_from_past
from fitbook.samples.encoding import MOST_CATEGORIES, Column


@pytest.mark.parametrize(("scaling", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler)])
@pytest.mark.parametrize("training", [[3.0, 1, np.nan, 10, 4], [2.0, 2, 2]])
def test_scaling_equals_scikit_learns(scaling, scaler, training):
    new = pd.Series([-5.0, 4, 20])
    expected = scaler().fit(np.array(training)[:, None]).transform(new.to_numpy()[:, None])
    np.testing.assert_allclose(Column.of_numbers(pd.Series(training), scaling).transform(new), expected, rtol=1e-6)


def test_a_blank_takes_the_training_median():
    column = Column.of_numbers(pd.Series([1.0, 2, 99, np.nan]), "standard")
    assert column.encoded_fill == pytest.approx(column.transform(pd.Series([2.0]))[0, 0])


def test_an_unseen_category_sets_no_indicator():
    column = Column.of_categories(pd.Series(["sun", "rain", "sun"], name="sky"))
    assert column.names == ["sky=rain", "sky=sun"]
    assert column.transform(pd.Series(["sun", "snow", "rain"])).tolist() == [[0, 1], [0, 0], [1, 0]]


def test_only_the_commonest_categories_are_kept():
    column = Column.of_categories(pd.Series([f"v{number}" for number in range(3000)] + ["v2999"] * 2))
    assert len(column.categories) == MOST_CATEGORIES
    assert "v2999" in column.categories


def test_filling_equals_a_forward_fill_within_each_series():
    random = np.random.default_rng(0)
    values = np.where(random.random((4, 12)) < 0.5, np.nan, random.normal(size=(4, 12)))
    np.testing.assert_array_equal(filled_from_past(values), pd.DataFrame(values).ffill(axis=1))
