"""NumPy, Polars and PyArrow."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import missing

DAYS = [date(2031, 3, 1), date(2031, 3, 5)]
MOMENTS = [datetime(2031, 3, 1, 8, 30), datetime(2031, 3, 5, 9, 45)]
SPANS = [timedelta(hours=1), timedelta(hours=3)]
CLOCKS = [time(8, 30), time(9, 45)]
MONEY = [Decimal("1.25"), Decimal("2.50")]


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", ">f8", "longdouble", object])
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_keeps_its_type(dtype, order):
    given = np.array([[1.5, 10], [np.nan, 30], [2.5, np.nan]], dtype, order=order)
    given.flags.writeable = False
    filled = missing.impute(given, "mean")
    assert filled.dtype == given.dtype
    assert_array_equal(filled, [[1.5, 10], [2, 30], [2.5, 20]])


def test_arrays_of_other_things():
    assert missing.impute([["a", 1.5], [np.nan, None], ["a", 2.5]], "mean").tolist()[1] == ["a", 2.0]
    assert missing.impute(np.array(["long", "?"]), "constant", na="?", value="longer").tolist() == ["long", "longer"]
    days = np.array(["2031-03-01", "NaT", "2031-03-05"], "datetime64[D]")
    assert missing.impute(days, "mean")[1] == np.datetime64("2031-03-03")
    counts = missing.impute(np.array([[1], [0], [3]], np.uint8), "mean", na=0)
    assert (counts.dtype, counts.tolist()) == (np.uint8, [[1], [2], [3]])
    assert np.isnan(missing.hide(np.arange(20).reshape(10, 2), count=2, columns=-1)).sum(axis=0).tolist() == [0, 2]


def test_a_mask_marks_gaps():
    given = np.ma.masked_array([[1, 5], [99, 6], [3, 7]], [[0, 0], [1, 0], [0, 0]])
    assert missing.impute(given, "mean").tolist() == [[1, 5], [2, 6], [3, 7]]
    assert given.mask[1, 0]


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        (pl.Float64, [0.5, 1 / 3]),
        (pl.Float32, [0.5, 0.1]),
        (pl.Float16, [0.5, 0.1]),
        (pl.UInt8, [3, 7]),
        (pl.Int64, [2**60 + 1, 5]),
        (pl.Int128, [2**100, 5]),
        (pl.Boolean, [True, False]),
        (pl.String, ["a label that is longer than a view", "b"]),
        (pl.Categorical, ["a", "b"]),
        (pl.Enum(["z", "unused", "a"]), ["a", "z"]),
        (pl.Decimal(5, 2), MONEY),
        (pl.Date, DAYS),
        (pl.Datetime("ns", "Europe/Warsaw"), MOMENTS),
        (pl.Duration("ms"), SPANS),
        (pl.Time, CLOCKS),
    ],
    ids=str,
)
def test_each_polars_type_comes_back_with_its_mode(dtype, values):
    common, rare = values

    def frame(third):
        columns = {"x": pl.Series([rare, common, rare, third, common], dtype=dtype), "none": None}
        whole = pl.DataFrame(columns).with_columns(tags=pl.lit([1]), pair=pl.struct("x"), raw=pl.lit(b"\xff"))
        return pl.concat([whole[1:2], whole[2:]], rechunk=False)

    given = frame(None)
    filled = missing.impute(given, "mode", columns="x")
    polars.testing.assert_frame_equal(filled, given.with_columns(frame(common)["x"]), check_exact=True)
    polars.testing.assert_frame_equal(given, frame(None))


def test_polars_nan_series_and_new_labels():
    assert missing.impute(pl.Series("x", [1.5, np.nan, 2.5]), "mean").to_list() == [1.5, 2.0, 2.5]
    grades = missing.impute(pl.DataFrame({"x": pl.Series(["b", None], dtype=pl.Enum(["b"]))}), "constant", value="a")
    assert (grades["x"].dtype, grades["x"].to_list()) == (pl.Enum(["b", "a"]), ["b", "a"])
    complete = pl.DataFrame({"x": [1, 2]})
    assert missing.impute(complete, "mean").equals(complete)


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        (pa.float32(), [0.5, 0.1]),
        (pa.float16(), [0.5, 0.25]),
        (pa.uint16(), [3, 7]),
        (pa.bool_(), [True, False]),
        (pa.string(), ["a", "b"]),
        (pa.large_string(), ["a", "b"]),
        (pa.string_view(), ["a label that is longer than a view", "b"]),
        (pa.dictionary(pa.int8(), pa.string(), ordered=True), ["a", "b"]),
        (pa.dictionary(pa.int32(), pa.int64()), [10, 20]),
        (pa.decimal128(5, 2), MONEY),
        (pa.decimal256(5, 2), MONEY),
        (pa.date32(), DAYS),
        (pa.date64(), DAYS),
        (pa.timestamp("s", "+02:00"), MOMENTS),
        (pa.timestamp("ns"), MOMENTS),
        (pa.duration("s"), SPANS),
        (pa.time32("s"), CLOCKS),
        (pa.time64("us"), CLOCKS),
    ],
    ids=str,
)
def test_each_arrow_type_comes_back_with_its_mode(dtype, values):
    common, rare = values
    field = pa.field("x", dtype, metadata={"unit": "kg"})
    schema = pa.schema([field, ("map", pa.map_(pa.string(), pa.int8())), ("none", pa.null())], {"source": "scale"})

    def table(third):
        cells = [rare, common, rare, third, common]
        whole = pa.table([pa.array(cells, dtype), [[("k", 1)]] * 5, [None] * 5], schema=schema)
        return pa.concat_tables([whole.slice(1, 1), whole.slice(2)])

    filled = missing.impute(table(None), "mode", columns="x")
    assert filled.schema.equals(schema, check_metadata=True)
    assert filled.to_pylist() == table(common).to_pylist()


def test_a_record_batch_and_a_stream():
    batch = pa.record_batch({"x": [1.5, None, 2.5]})
    expected = pa.record_batch({"x": [1.5, 2.0, 2.5], "x_missing": pa.array([0, 1, 0], pa.int8())})
    assert missing.impute(batch, "mean", add_indicator=True).equals(expected)
    stream = pa.RecordBatchReader.from_batches(batch.schema, [batch, batch])
    assert missing.impute(stream, "mean")["x"].to_pylist() == [1.5, 2.0, 2.5] * 2
    assert missing.impute(batch.schema.empty_table(), "mean").num_rows == 0


@pytest.mark.parametrize("method", ["auto", "pmm"])
def test_all_kinds_of_table_get_the_same_fills(penguins, method):
    expected = missing.impute(penguins, method, return_report=True)[0].to_numpy().tolist()
    arrow = pa.Table.from_pandas(penguins)

    def filled(table):
        return missing.impute(table, method, return_report=True)[0]

    assert [list(row.values()) for row in filled(arrow).to_pylist()] == expected
    assert [list(row) for row in filled(pl.from_arrow(arrow)).rows()] == expected
    assert filled(penguins.to_numpy()).tolist() == expected


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table])
def test_a_name_that_is_no_c_string(kind):
    filled = missing.impute(kind({"a\0b": [1.5, None]}), "mean", add_indicator=True)
    assert filled.equals(kind({"a\0b": [1.5, 1.5], "a\0b_missing": np.array([0, 1], np.int8)}))


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.Decimal(9, 0)])
def test_long_polars_numbers_are_averaged_in_their_type(dtype):
    filled = missing.impute(pl.DataFrame({"x": pl.Series([1, 2, None, 9]).cast(dtype)}), "mean")["x"]
    assert (filled.dtype, filled.to_list()) == (dtype, [1, 2, 4, 9])


@pytest.mark.parametrize(
    ("column", "fill"),
    [
        (pa.array([Decimal("1.10"), Decimal("2.27"), Decimal("1.00"), None], pa.decimal32(5, 2)), Decimal("1.46")),
        (pa.array([Decimal("1.10"), Decimal("2.27"), Decimal("1.00"), None], pa.decimal256(50, 2)), Decimal("1.46")),
        (pa.array([Decimal(100), Decimal(300), None], pa.decimal128(5, -2)), 200),
        (pa.DictionaryArray.from_arrays(pa.array([0, 0, 1, None], pa.uint8()), [9, 1, 4], ordered=True), 9),
        (pa.array([0, None], pa.timestamp("s", "+02:00")).dictionary_encode(), pd.Timestamp(0, tz="UTC")),
    ],
)
def test_decimals_and_dictionaries_keep_their_types(column, fill):
    table, expected = pa.table({"x": column}), [*column.to_pylist()[:-1], fill]
    filled = missing.impute(table, "mean")["x"]
    assert (filled.type, filled.to_pylist()) == (column.type, expected)
    filled = missing.impute(table.to_pandas(types_mapper=pd.ArrowDtype), "mean").x
    assert (filled.dtype, filled.tolist()) == (pd.ArrowDtype(column.type), expected)
