"""pyarrow, pandas, Polars, DuckDB and Spark write files, the command fills them, and they read them again."""

import json
import uuid
from datetime import date, datetime, time
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

pytestmark = pytest.mark.usefixtures("scratch")


def twice_and_a_gap(value, other, dtype=None):
    return pa.array([value, other, None, value], dtype)


FILLED = {
    "half": twice_and_a_gap(1.5, 2.0).cast(pa.float16()),
    "small": twice_and_a_gap(200, 3, pa.uint8()),
    "long": twice_and_a_gap(2**64 - 1, 3, pa.uint64()),
    "money": twice_and_a_gap(Decimal("-1.25"), Decimal("7.00"), pa.decimal128(7, 2)),
    "wide_money": twice_and_a_gap(Decimal("-1.25"), Decimal("7.00"), pa.decimal256(50, 2)),
    "clock": twice_and_a_gap(time(8, 30), time(9), pa.time32("ms")),
    "day": twice_and_a_gap(date(1931, 3, 1), date(2031, 3, 1)),
    "zoned": twice_and_a_gap(10**9, 5, pa.timestamp("s", "+05:45")),
    "pause": twice_and_a_gap(90, 5, pa.duration("s")),
    "truth": twice_and_a_gap(False, True),
    "text": twice_and_a_gap("é", "", pa.large_string()),
    "grade": pa.DictionaryArray.from_arrays(twice_and_a_gap(2, 0, pa.int8()), ["low", "mid", "high"], ordered=True),
}
CARRIED = {
    "key": twice_and_a_gap(uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes, pa.uuid()),
    "list": twice_and_a_gap([1, None], []),
    "pair": twice_and_a_gap({"a": 1, "b": [time(1)]}, {"a": None, "b": None}),
    "map": twice_and_a_gap([("k", 1)], [], pa.map_(pa.string(), pa.int32())),
    "bytes": twice_and_a_gap(b"\xff", b""),
}
ROWS_AFTER_MODE = [0, 1, 0, 3]


def every_type():
    table = pa.table(FILLED | CARRIED)
    noted = table.schema.set(0, table.schema.field(0).with_metadata({"unit": "kg"}))
    return table.cast(noted.with_metadata({"owner": "lab"}))


def with_modes(table):
    columns = [table[name].take(ROWS_AFTER_MODE) if name in FILLED else table[name] for name in table.column_names]
    return pa.table(columns, schema=table.schema)


def assert_same(table, expected):
    assert table.schema.equals(expected.schema, check_metadata=True)
    assert table.to_pylist() == expected.to_pylist()


@pytest.mark.parametrize("settings", [{"compression": "gzip", "row_group_size": 3}, {"data_page_version": "2.0"}])
def test_parquet_keeps_all_but_its_gaps(command, settings):
    pq.write_table(every_type(), "in.parquet", write_page_index=True, store_decimal_as_integer=True, **settings)
    command("impute", "in.parquet", "-m", "mode", "-o", "out.parquet")
    assert_same(pq.read_table("out.parquet"), with_modes(pq.read_table("in.parquet")))
    assert pq.read_table("out.parquet")["grade"].chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]

    before, after = pq.read_metadata("in.parquet"), pq.read_metadata("out.parquet")
    assert (after.schema, after.metadata, after.created_by) == (before.schema, before.metadata, before.created_by)
    for old, new in zip(*(it.to_dict()["row_groups"] for it in (before, after)), strict=True):
        assert new["num_rows"] == old["num_rows"]
        assert [it["compression"] for it in new["columns"]] == [it["compression"] for it in old["columns"]]
        assert [bool(it["statistics"]) for it in new["columns"]] == [bool(it["statistics"]) for it in old["columns"]]
    query = "select money, grade, day from 'out.parquet' where small > 100"
    assert duckdb.sql(query).fetchall() == [(Decimal("-1.25"), "high", date(1931, 3, 1))] * 3


@pytest.mark.parametrize("name", ["table.arrow", "table.arrows"])
def test_arrow_keeps_all_but_its_gaps(command, name):
    is_stream = name.endswith("s")
    new, read = (pa.ipc.new_stream, pa.ipc.open_stream) if is_stream else (pa.ipc.new_file, pa.ipc.open_file)
    with new(name, every_type().schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(every_type(), max_chunksize=3)
    command("impute", name, "-m", "mode", "-o", name)
    filled = read(name).read_all()
    assert_same(filled, with_modes(every_type()))
    assert [len(chunk) for chunk in filled["text"].chunks] == [3, 1]


def test_types_and_the_order_of_labels_pass_between_parquet_and_arrow(command):
    pq.write_table(every_type(), "in.parquet", row_group_size=2)
    command("impute", "in.parquet", "-m", "mode", "-o", "between.arrow")
    command("impute", "between.arrow", "-m", "mode", "-o", "out.parquet")
    filled = pq.read_table("out.parquet")
    assert filled.to_pylist() == with_modes(pq.read_table("in.parquet")).to_pylist()
    assert filled.to_pandas().grade.cat.categories.tolist() == ["low", "mid", "high"]
    assert filled.schema.field("key").type == pa.uuid() and filled.schema.metadata == every_type().schema.metadata


def test_pandas_gets_its_frame_back(command):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 4], "Int16"),
            "big": pd.array([2**62 + 1, 2**62 + 3, 5], "Int64"),
            "size": pd.Categorical(["L", None, "L"], ["S", "M", "L"], ordered=True),
            "month": pd.PeriodIndex(["2031-01", None, "2031-03"], freq="M"),
        },
        pd.Index(["x", "y", "z"], name="name"),
    )
    frame.attrs["source"] = "survey"
    frame.to_parquet("in.parquet")
    expected = frame.fillna({"count": 2, "size": "L"})
    command("impute", "in.parquet", "-m", "mean", "-o", "out.parquet")
    assert_frame_equal(pd.read_parquet("out.parquet"), expected)
    assert pd.read_parquet("out.parquet").attrs == frame.attrs

    command("impute", "in.parquet", "-m", "mean", "-o", "out.parquet", "--no-round", "--indicator")
    flags = np.array([0, 1, 0], np.int8)
    widened = expected.assign(count=[1, 2.5, 4], count_missing=flags, size_missing=flags)
    assert_frame_equal(pd.read_parquet("out.parquet"), widened)


def test_polars_gets_its_enum_back_unless_a_fill_is_no_part_of_it(command):
    frame = pl.DataFrame({"size": pl.Series(["L", None], dtype=pl.Enum(["S", "L"]))})
    frame.write_parquet("in.parquet")
    command("impute", "in.parquet", "-m", "mode", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["size"].to_list() == ["L", "L"]
    assert pl.read_parquet("out.parquet").schema == frame.schema
    command("impute", "in.parquet", "-m", "constant", "--value", "XL", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["size"].to_list() == ["L", "XL"]


def test_infinite_dates_are_kept_and_not_used(command):
    days = "(values ('2031-01-01'::date), ('infinity'), (null), ('2031-01-03')) t(day)"
    duckdb.sql(f"copy (select day, day::timestamp as moment from {days}) to 'in.parquet'")
    command("impute", "in.parquet", "-m", "mean", "-o", "out.parquet")
    filled = duckdb.sql("select day::varchar from 'out.parquet'").fetchall()
    assert filled == [("2031-01-01",), ("infinity",), ("2031-01-02",), ("2031-01-03",)]
    assert command("impute", "in.parquet", "-m", "mean", "--to", "csv").splitlines()[2] == "infinity,infinity"


def test_text_from_csv_is_plain_string(command, root):
    command("impute", root / "fixtures/penguins.csv", "-m", "mode", "-o", "out.parquet")
    assert pq.read_schema("out.parquet").field("sex").type == pa.string()
    assert pq.read_table("out.parquet", filters=[("island", "=", "Dream")]).num_rows == 124


@pytest.mark.parametrize("options", [(), ("--columns", "null"), ("--indicator",)])
def test_reading_only_some_columns_changes_no_result(command, options):
    numbers = np.arange(300_000) % 7 + 0.5
    gaps = np.arange(len(numbers)) % 100_001 == 100_000
    columns = {"null": pa.array(numbers, mask=gaps), "full": numbers, "nan": np.where(gaps, np.nan, numbers)}
    pq.write_table(pa.table(columns | {"whole": numbers.astype(int)}), "in.parquet", row_group_size=70_000)
    call = ("impute", "in.parquet", "-m", "mean", "--json", *options)
    # A model needs every column.
    assert json.loads(command(*call, "-o", "some.parquet")) == json.loads(
        command(*call, "-o", "all.parquet", "--save", "m")
    )
    assert_frame_equal(pd.read_parquet("some.parquet"), pd.read_parquet("all.parquet"))
    assert pd.read_parquet("some.parquet").null.notna().all()


def test_a_hive_folder_keeps_its_layout(command, scratch):
    rows = {
        "year": [2030, 2030, 2031, 2031, None],
        "town": ["a/b", "a/b", "c", "c", "c"],
        "x": [1.5, None, 7.5, None, 9.0],
    }
    pq.write_to_dataset(pa.table(rows), "in", ["year", "town"])
    command("impute", "in", "-m", "mean", "--by", "town", "-o", "out", "--save", "model")
    command("apply", "model", "in", "-o", "applied")
    command("apply", "model", "in", "-o", "one.parquet")
    expected = [(2030, "a/b", 1.5), (2030, "a/b", 1.5), (2031, "c", 7.5), (2031, "c", 8.25), (None, "c", 9.0)]
    for name in ("out", "applied", "one.parquet"):
        table = ds.dataset(name, partitioning="hive").to_table(columns=list(rows)).sort_by("x")
        assert [tuple(row.values()) for row in table.to_pylist()] == expected
    parts = {
        name: sorted(it.relative_to(scratch / name) for it in (scratch / name).rglob("*")) for name in ("in", "out")
    }
    assert parts["out"] == parts["in"]


def test_spark_reads_its_folder_after_a_fill_in_place(command, spark, scratch):
    folder = str(scratch / "table.parquet")
    moments = "('9999-12-31 00:00:00', 1, 'a'), (null, null, 'a'), ('9999-12-31 00:00:00', 3, 'b')"
    frame = spark.sql(
        f"select timestamp(t) t, cast(x as decimal(20, 2)) x, array(x) xs, k from values {moments} v(t, x, k)"
    )
    frame.write.partitionBy("k").parquet(folder)
    assert pq.read_metadata(next(scratch.rglob("part*.parquet"))).schema.column(0).physical_type == "INT96"
    command("impute", folder, "-m", "mean", "-o", folder, "--indicator")
    filled = spark.read.parquet(folder).selectExpr("string(t)", "x", "xs", "k", "x_missing").orderBy("x")
    far = str(datetime(9999, 12, 31))
    assert list(map(tuple, filled.collect())) == [
        (far, 1, [1], "a", 0),
        (far, 2, [None], "a", 1),
        (far, 3, [3], "b", 0),
    ]
