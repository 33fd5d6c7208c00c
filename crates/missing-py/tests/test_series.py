import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import missing

KEPT = [0, 1, 2, 4, 5, 8, 9]


def whole(index=None):
    return pd.DataFrame({"t": range(10), "v": np.arange(10) * 1.5}, index)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_rows_are_inserted_into_each_kind_of_table(kind):
    columns = whole().iloc[KEPT].to_dict("list")
    filled, report = missing.impute(kind(columns), "interpolate", order="t", insert_rows=True, return_report=True)
    assert filled.equals(kind(whole().to_dict("list")))
    assert (report.inserted_rows, [cell["row"] for cell in report.cells]) == (3, [3, 6, 7])


def test_rows_are_inserted_into_an_array():
    array = whole().to_numpy()
    assert missing.impute(array[KEPT], "interpolate", order=0, insert_rows=True).tolist() == array.tolist()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2031-03-30", periods=10, freq="h", tz="Europe/Warsaw", name="at"),
        pd.period_range("2031Q1", periods=10, freq="Q", name="at"),
        pd.MultiIndex.from_product([["a"], range(10)], names=["probe", "at"]),
    ],
)
def test_an_index_that_holds_the_time_grows(index):
    table = whole(index)[["v"]].assign(v=2.5)
    unit = "probe" if index.nlevels > 1 else None
    filled = missing.impute(table.iloc[KEPT], "forward", order="at", unit=unit, insert_rows=True)
    assert_frame_equal(filled, table, check_freq=False)


def test_a_lost_time_in_an_index_is_restored_only_if_it_is_declared():
    table = pd.DataFrame({"v": np.arange(40) ** 2}, pd.date_range("2031-01-01", periods=40, name="at"))
    lost = table.set_axis(table.index.where(np.arange(40) != 7))
    assert missing.impute(lost, order="at").index.equals(table.index)
    assert missing.impute(lost, return_report=True)[0].index.equals(lost.index)


def test_order_and_by_take_several_columns():
    table = pd.DataFrame({"year": [2021, 2020, 2021, 2020], "month": [1, 12, 3, 11], "v": [None, 31.0, 121, 1]})
    assert missing.impute(table, "interpolate", order=["year", "month"]).v[0] == 62
    shops = pd.DataFrame({"land": list("xxyxy"), "shop": list("abaaa"), "v": [1, 5, 9, None, None]})
    assert missing.Imputer("mean", by=["land", "shop"]).fit(shops).transform(shops).v.tolist() == [1, 5, 9, 1, 9]


def test_a_profile_has_a_timeline():
    assert missing.profile(whole().iloc[KEPT], order="t").timeline["absent_steps"] == 3


def test_nested_cells_are_empty_in_a_row_inserted_into_parquet(command, scratch):
    others = {"list": [[1, 2], [3], []], "struct": [{"a": 1, "b": "x"}] * 3, "bytes": [b"a", b"b", b"c"]}
    table = pa.table({"t": [1, 2, 4], "v": [1.0, 2.0, 4.0], **others})
    pq.write_table(table, "in.parquet")
    command("impute", "in.parquet", "-o", "out.parquet", "-m", "interpolate", "--order", "t", "--insert-rows")
    rows = table.to_pylist()
    assert pq.read_table("out.parquet").to_pylist() == [*rows[:2], {"t": 3, "v": 3.0, **dict.fromkeys(others)}, rows[2]]
    with pytest.raises(missing.MissingError, match="nested or binary"):
        missing.impute(table, order="t", insert_rows=True)
