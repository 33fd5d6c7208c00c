from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import missing

WARSAW = timezone(timedelta(hours=1))
DAYS = [date(2031, 3, 1), date(2031, 3, 5)]
MOMENTS = [datetime(2031, 3, 1, 8, 30), datetime(2031, 3, 5, 9, 45)]
SPANS = [timedelta(hours=1), timedelta(hours=3)]
BANDS = list(pd.interval_range(0, 2))

# A type and two values of it.
TYPES = [
    ("float64", [0.5, 1 / 3]),
    ("float32", [0.5, 0.1]),
    ("Float32", [0.5, 0.1]),
    ("Int8", [3, -7]),
    ("UInt64", [2**63 + 5, 2**63 + 6]),
    ("Int64", [2**60 + 1, 2**60 + 2]),
    ("boolean", [True, False]),
    ("str", ["łódź", "b"]),
    ("string[python]", ["a", "b"]),
    ("category", ["a", "b"]),
    ("category", [10, 20]),
    ("category", [0.5, 2.0]),
    ("category", [True, False]),
    ("category", BANDS),
    (pd.CategoricalDtype(["z", "unused", "a"], ordered=True), ["a", "z"]),
    ("datetime64[ns]", MOMENTS),
    ("datetime64[s]", MOMENTS),
    ("datetime64[ms, Europe/Warsaw]", MOMENTS),
    ("timedelta64[ns]", SPANS),
    ("timedelta64[s]", SPANS),
    ("period[M]", ["2031-03", "2031-04"]),
    ("interval[float64, right]", BANDS),
    (pd.SparseDtype(float), [0.5, 1.5]),
    ("int16[pyarrow]", [3, 4]),
    ("double[pyarrow]", [0.5, 1.5]),
    ("bool[pyarrow]", [True, False]),
    ("date32[pyarrow]", DAYS),
    ("timestamp[us, tz=UTC][pyarrow]", MOMENTS),
    (pd.ArrowDtype(pa.string()), ["a", "b"]),
    (pd.ArrowDtype(pa.decimal128(5, 2)), [Decimal("1.25"), Decimal("2.50")]),
    (object, ["a", "b"]),
    (object, ["caf\udce9", "b"]),
    (object, [True, False]),
    (object, [3, 4]),
    (object, [0.5, 4]),
    (object, [7, "seven"]),
    (object, [10**30, 10**31]),
    (object, [Decimal("1.25"), Decimal("2.50")]),
    (object, DAYS),
    (object, MOMENTS),
    (object, [moment.replace(tzinfo=WARSAW) for moment in MOMENTS]),
    (object, [time(8, 30), time(9, 45)]),
    (object, SPANS),
    (object, [(1, 2), (3, 4)]),
]


class Subclass(pd.DataFrame):
    @property
    def _constructor(self):
        return Subclass


@pytest.mark.parametrize("kind", [pd.DataFrame, Subclass])
@pytest.mark.parametrize(("dtype", "values"), TYPES, ids=ascii)
def test_each_type_comes_back_with_its_mode(dtype, values, kind):
    common, rare = values

    def frame(third):
        cells = pd.Series([common, rare, third, common], dtype=dtype)
        return kind({"x": cells, "other": [1, 2, 3, 4]}).set_axis(["r", "r", "s", "t"])

    given = frame(None)
    filled = missing.impute(given, "mode")
    assert_frame_equal(filled, frame(common), check_exact=True)
    assert type(filled) is kind
    assert type(filled.x.iloc[2]) is type(filled.x.iloc[0])
    assert_frame_equal(given, frame(None), check_exact=True)
    hidden = missing.hide(filled, count=1, columns="x")
    assert hidden.x.dtype == given.x.dtype
    assert hidden.x.isna().sum() == 1


def test_observed_cells_are_exact_and_the_input_is_not_shared(penguins):
    penguins.index = pd.MultiIndex.from_arrays([penguins.year, penguins.index], names=["when", "n"])
    penguins.attrs["source"] = "Palmer"
    penguins.columns.name = "trait"
    for table in (penguins, penguins.select_dtypes(float)):
        before = table.copy()
        filled = missing.impute(table, "median")
        assert not filled.isna().any(axis=None)
        assert_frame_equal(filled.mask(before.isna()), before, check_exact=True)
        assert filled.attrs == {"source": "Palmer"}
        filled.iloc[0, 2] = 0
        filled.index.names = ["a", "b"]
        assert_frame_equal(table, before, check_exact=True)


@pytest.mark.parametrize(
    ("labels", "indicator"),
    [
        ([5, 3], 6),
        ([("a", "x"), ("a", "y")], ("('a', 'x')_missing", "")),
        ([0.5, "b"], "0.5_missing"),
        (list(pd.date_range("2031-01-01", periods=2)), "2031-01-01 00:00:00_missing"),
    ],
    ids=str,
)
def test_labels_need_not_be_text(labels, indicator):
    table = pd.DataFrame([[1.5, np.nan], [np.nan, 2.0], [2.5, 4.0]], columns=pd.Index(labels))
    filled = missing.impute(table, "mean", columns=labels[0], add_indicator=True)
    assert filled.columns.tolist() == [*labels, indicator]
    np.testing.assert_array_equal(filled, [[1.5, np.nan, 0], [2.0, 2.0, 1], [2.5, 4.0, 0]])


def test_a_series_comes_back_as_one():
    given = pd.Series([1.5, None, 2.5], index=[7, 8, 9])
    assert_series_equal(missing.impute(given, "mean"), given.fillna(2.0))


def test_a_type_widens_only_if_it_cannot_hold_the_fill():
    whole = pd.DataFrame({"x": pd.array([1, None, 2], "Int8")})
    assert_series_equal(missing.impute(whole, "mean").x, pd.Series([1, 2, 2], dtype="Int8", name="x"))
    assert_series_equal(missing.impute(whole, "mean", round=False).x, pd.Series([1, 1.5, 2], dtype="Float64", name="x"))
    assert missing.impute(whole, "constant", value=300).x.tolist() == [1, 300, 2]
    coded = pd.DataFrame({"x": [1, -999, 2]})
    assert missing.impute(coded, "mean", na=-999, round=False).x.tolist() == [1, 1.5, 2]
    assert missing.hide(coded, count=1).x.dtype == "Int64"


def test_a_category_that_new_rows_lack_is_added_in_its_type():
    imputer = missing.Imputer("mode").fit(pd.DataFrame({"x": pd.Categorical([10, 10, 20])}))
    filled = imputer.transform(pd.DataFrame({"x": pd.Categorical([20, None])}))
    assert filled.x.tolist() == [20, 10]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_one_row_whose_gaps_have_no_type(gap):
    train = pd.DataFrame({"n": [1.5], "label": ["a"], "flag": [True], "when": pd.to_datetime(["2031-03-01 08:30"])})
    filled = missing.Imputer("mode").fit(train).transform(pd.DataFrame([dict.fromkeys(train, gap)]))
    assert filled.iloc[0].tolist() == train.iloc[0].tolist()


def test_nested_cells_are_carried_through():
    table = pd.DataFrame({"tags": [["a"], None, {"b": 1}], "z": [1j, 2, 3], "x": [1.5, None, 2.5]})
    assert_frame_equal(missing.impute(table, "mean"), table.assign(x=[1.5, 2.0, 2.5]))


def test_tables_without_rows_or_columns_come_back(penguins):
    for empty in (penguins.iloc[:0], penguins.iloc[:, :0]):
        assert_frame_equal(missing.impute(empty, "mean"), empty)
    assert_frame_equal(missing.Imputer("linear").fit(penguins).transform(penguins.iloc[:0]), penguins.iloc[:0])
