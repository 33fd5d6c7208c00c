import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import missing

pytestmark = pytest.mark.filterwarnings("ignore::missing.MissingWarning")


@pytest.fixture
def table(penguins):
    days = pd.Series(pd.date_range("2031-01-01", periods=len(penguins), tz="UTC", unit="us"))
    return penguins.assign(
        body_mass_g=penguins.body_mass_g.astype("Int32"),
        seen=days.mask(days.index % 50 == 7),
        row_id=range(len(penguins)),
    )


def collected(frame):
    return frame.toArrow().sort_by("row_id").to_pylist()


def test_spark_gives_the_fills_of_one_process(spark, table):
    local = pa.Table.from_pandas(table, preserve_index=False)
    spread = spark.createDataFrame(local)
    filled = missing.impute(spread, add_indicator=True)
    assert filled.dtypes[: len(spread.columns)] == spread.dtypes
    assert collected(filled) == missing.Imputer(add_indicator=True).fit(local).transform(local).to_pylist()

    imputer = missing.Imputer("linear", round=False, sample_rows=150).fit(spread)
    widened = imputer.transform(spread.repartition(3))
    assert dict(widened.dtypes)["body_mass_g"] == "double"
    assert collected(widened) == imputer.transform(local).to_pylist()


def test_dask_gives_the_fills_of_one_process(client, table):
    spread = dd.from_pandas(table.astype({"island": "category"}), npartitions=5)
    local = spread.compute()
    filled = missing.impute(spread, add_indicator=True)
    expected = missing.Imputer(add_indicator=True).fit(local).transform(local)
    assert_frame_equal(filled.compute(), expected, check_exact=True)
    assert filled.dtypes.equals(expected.dtypes)

    imputer = missing.Imputer("knn", round=False, sample_rows=150)
    widened = imputer.fit_transform(spread)
    assert widened.partitions[1].compute().dtypes.equals(widened.dtypes)
    assert_frame_equal(widened.compute(), imputer.transform(local), check_exact=True, check_dtype=False)
    assert not missing.Imputer("knn", round=False).fit(local).transform(local).equals(imputer.transform(local))


def test_what_needs_all_rows_is_refused(client, table):
    spread = dd.from_pandas(table, npartitions=2)
    with pytest.raises(missing.MissingError, match="change with the partitions"):
        missing.impute(spread, "forward")
    with pytest.raises(missing.MissingError, match="one machine"):
        missing.impute(spread, within_class="species")
    with pytest.raises(TypeError, match="one machine"):
        missing.profile(spread)


def test_spark_declares_types_that_hold_every_batch(spark):
    fitted = pa.table({"n": [1000, 1000], "text": [1.5, 1.5], "code": ["x", "x"], "void": [2.5, 2.5]})
    rows = [(1, "7.5", 3, None, 0), (None, None, None, None, 1)]
    spread = spark.createDataFrame(rows, "n byte, text string, code int, void void, row_id int").repartition(
        2, "row_id"
    )
    filled = missing.Imputer("mode").fit(fitted).transform(spread.select("row_id", "void", "code", "text", "n"))
    types = [("n", "bigint"), ("text", "string"), ("code", "string"), ("void", "double"), ("row_id", "int")]
    assert filled.dtypes == types
    assert [tuple(row.values()) for row in collected(filled)] == [(1, "7.5", "3", 2.5, 0), (1000, "1.5", "x", 2.5, 1)]


@pytest.mark.parametrize("labels", [["a", "b", "a"], [1.5, 2.0, 1.5]])
def test_dask_categories_survive_a_partition_of_gaps(client, labels):
    frame = pd.DataFrame({"c": [*labels, None, None, None]})
    unknown = dd.from_pandas(frame, npartitions=2).astype("category")
    assert missing.impute(unknown, "mode").compute().c.tolist() == labels + labels[:1] * 3

    known = dd.from_pandas(frame.replace(labels[0], None).astype("category"), npartitions=2)
    filled = missing.Imputer("mode").fit(frame.astype("category")).transform(known)
    assert filled.partitions[0].compute().c.dtype == filled.partitions[1].compute().c.dtype == filled.c.dtype


def test_dask_categories_survive_a_csv_part_of_gaps(client, tmp_path):
    (tmp_path / "1.csv").write_text("c,x\na,1\nb,2\na,3\n")
    (tmp_path / "2.csv").write_text("c,x\n,4\n")
    parts = dd.read_csv(tmp_path / "*.csv", dtype={"c": "category"})
    assert missing.impute(parts, "mode").compute().c.tolist() == ["a", "b", "a", "a"]


def panel(units=6, steps=120):
    """Slow waves, sorted by time so that each partition has a piece of every unit."""
    step, unit = np.divmod(np.arange(units * steps), units)
    level = np.round(10 * np.sin(step / 9 + 2 * unit) + unit, 3)
    table = pd.DataFrame({"probe": [f"p{it}" for it in unit], "step": step, "level": level})
    return table.assign(level=table.level.mask(table.index % 11 == 5), row_id=table.index), level


def test_dask_fills_each_unit_whole_and_keeps_the_rows_in_place(client):
    table, truth = panel()
    spread = dd.from_pandas(table, npartitions=4)
    local = spread.compute()
    filled = missing.impute(spread, unit="probe", order="step")
    expected = missing.Imputer(unit="probe", order="step").fit(local).transform(local)
    assert_frame_equal(filled.compute(), expected, check_exact=True)
    assert filled.partitions[1].compute().index.equals(spread.partitions[1].compute().index)
    assert np.abs(expected.level - truth).max() < 1


def test_spark_fills_each_unit_whole(spark):
    local = pa.Table.from_pandas(panel()[0], preserve_index=False)
    spread = spark.createDataFrame(local).repartition(3)
    imputer = missing.Imputer(unit="probe", order="step").fit(local)
    assert collected(imputer.transform(spread)) == imputer.transform(local).to_pylist()
    with pytest.raises(missing.MissingError, match="have no order"):
        missing.impute(spread, order=".")


@pytest.mark.parametrize(("units", "steps"), [(100, 30), (2, 1500)])
def test_a_sample_keeps_neighbours_in_time(spark, client, units, steps):
    table, truth = panel(units, steps)
    for spread in spark.createDataFrame(table), dd.from_pandas(table, npartitions=3):
        imputer = missing.Imputer(unit="probe", order="step", sample_rows=600).fit(spread)
        # A fill without neighbours errs by about the wave's mean size, 6.4.
        assert np.abs(imputer.transform(table).level - truth)[table.level.isna()].mean() < 1


def test_one_series_goes_to_one_worker_with_a_warning(client):
    table = panel(1, 300)[0].drop(columns=["probe", "row_id"]).set_index("step")
    with pytest.warns(missing.MissingWarning, match="one worker must hold them all"):
        filled = missing.impute(dd.from_pandas(table, npartitions=3), order="step")
    assert_frame_equal(filled.compute(), missing.Imputer(order="step").fit(table).transform(table), check_exact=True)
