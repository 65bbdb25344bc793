"""Column roles, useless features and the order of rows."""

import numpy as np
import pandas as pd
import pytest

from fitbook.data.order import row_order
from fitbook.data.reading import read_table
from fitbook.data.roles import Roles, choose_roles
from fitbook.data.screening import useless_features
from fitbook.errors import InputError
from fitbook.settings import Settings

DAYS = pd.date_range("2021-06-01", periods=30)
FRAME = pd.DataFrame(
    {
        "Date": DAYS.repeat(2),
        "shop": [1, 2] * 30,
        "sky": ["sun", "rain", "fog"] * 20,
        "promo": [0, 0, 1, 1] * 15,
        "price, net": np.linspace(1, 2, 60),
        "y": np.arange(60) * 1.5,
    }
)


def roles_of(frame=FRAME, windows=True, **options):
    settings = Settings(**{"target": "y", **options})
    return choose_roles(read_table(frame, settings), settings, windows=windows)[0]


def test_defaults():
    assert roles_of(target="Y ", series="SHOP") == Roles(
        "y", "regression", ("sky", "promo", "price, net"), ("sky",), (), ("Date",), ("shop",)
    )
    assert roles_of(series="shop", windows=False).categorical == ("shop", "sky")


def test_named_features():
    roles = roles_of(features="y,price, net", known="promo", categorical="promo", no_time=True)
    assert (roles.features, roles.categorical, roles.time) == (("price, net", "promo"), ("promo",), ())


@pytest.mark.parametrize(
    ("options", "task"),
    [
        ({"target": "sky"}, "classification"),
        ({"target": "promo"}, "classification"),
        ({"target": "promo", "task": "regression"}, "regression"),
    ],
)
def test_task(options, task):
    assert roles_of(**options).task == task


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"target": None}, "--target"),
        ({}, {"exclude": "skyy"}, "Did you mean 'sky'"),
        ({}, {"features": "sky", "exclude": "sky"}, "both --exclude and --features"),
        ({}, {"known": "y"}, "both --target and --known"),
        ({}, {"time": "Date", "no_time": True}, "contradict"),
        ({}, {"time": "sky"}, "neither dates nor numbers"),
        ({}, {"target": "Date"}, "holds dates"),
        ({}, {"target": "sky", "task": "regression"}, "regression needs numbers"),
        ({}, {"task": "classification"}, "too many to be classes"),
        ({"y": 3.5}, {}, "is constant"),
        ({"y": "a"}, {}, "one class"),
        ({"y": np.nan}, {}, "blank in every row"),
        ({"y": [f"name {row}" for row in range(60)]}, {}, "too many to be classes"),
        ({"born": DAYS.repeat(2)[::-1]}, {}, "Several columns hold dates"),
        ({"x": [*map(str, range(59)), "oops"]}, {}, "'oops' in row 60"),
        ({"Date": ["01/02/2021", "01/03/2021"] * 30}, {}, "--day-first"),
    ],
)
def test_refusals(columns, options, message):
    with pytest.raises(InputError, match=message):
        roles_of(FRAME.assign(**columns), **options)


def test_a_problem_in_an_unused_column_stops_nothing():
    frame = FRAME.assign(x=[*map(str, range(59)), "oops"], Date=["01/02/2021", "01/03/2021"] * 30)
    assert roles_of(frame, exclude="x", no_time=True).features == ("shop", "sky", "promo", "price, net")


def test_finding_the_time():
    assert roles_of(FRAME.assign(month=pd.Timestamp("2021-06-01"), due=FRAME.Date + pd.Timedelta(days=9))).time == (
        "Date",
    )
    assert roles_of(FRAME.assign(at=["09.00.00", "21.00.00"] * 30)).time == ("Date", "at")
    assert roles_of(FRAME.assign(sunrise="05:30"), series="shop").time == ("Date",)
    assert roles_of(FRAME.assign(Date=FRAME.Date.where(FRAME.sky == "fog"))).time == ()


@pytest.mark.parametrize("order", ["sorted", "newest first", "shuffled"])
def test_useless_features(order):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "instant": np.arange(200) + 1,
            "CustomerId": rng.permutation(10**5)[:200],
            "name": [f"person {row}" for row in range(200)],
            "blank": np.nan,
            "same": "a",
            "age": rng.integers(18, 90, 200),
            "income": rng.permutation(10**5)[:200],
            "shop_id": np.arange(200) % 9,
        }
    )
    rows = {"sorted": frame, "newest first": frame[::-1], "shuffled": frame.sample(frac=1, random_state=0)}[order]
    training = rows.reset_index(drop=True).sample(frac=0.7, random_state=1).sort_index()
    roles = Roles("y", "regression", tuple(frame))
    assert list(useless_features(training, roles, ())) == ["instant", "CustomerId", "name", "blank", "same"]
    assert list(useless_features(training, roles, tuple(frame))) == ["blank", "same"]


def test_a_few_distinct_ages_are_no_counter():
    rows = pd.DataFrame({"age": np.random.default_rng(0).permutation(np.arange(20, 45))[:20]})
    assert not useless_features(rows, Roles("y", "regression", ("age",)), ())


@pytest.mark.parametrize("series", ["", "shop"])
def test_rows_come_in_one_order_however_the_file_is_sorted(series):
    orders = []
    for frame in (FRAME, FRAME[::-1], FRAME.sample(frac=1, random_state=0)):
        frame = frame.assign(No=range(60), Date=frame.Date.where(frame.y != 3))
        table = read_table(frame, Settings())
        order, notes = row_order(table, roles_of(frame, series=series))
        assert table.frame.Date[order].is_monotonic_increasing
        assert (len(order), notes) == (59, ["Rows with a blank time were left out: 1."])
        orders.append(table.frame.y[order].tolist())
    assert orders[0] == orders[1] == orders[2]
