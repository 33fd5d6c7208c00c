"""Tables that outgrow one machine: fit on a sample, then fill partition by partition."""

from collections.abc import Iterator, Mapping
from typing import Any

from missing import _native, _units
from missing._native import MissingError
from missing._reports import warn
from missing._settings import listed
from missing._tables import library_of, table_of

DEFAULT_SAMPLE_ROWS = 100_000
_NO_ROW_ORDER = 'the rows of a Spark table have no order, so order="." cannot be their time; name a column'
_ONE_SERIES = (
    "the rows are one series, which cannot be cut without changing its fills, so one worker must hold them all; "
    "name the unit if there are several, or use `missing impute --order` on a file too large for that"
)


def is_distributed(data: object) -> bool:
    """Whether it is a data frame of Spark or Dask."""
    method = {"pyspark": "mapInArrow", "dask": "map_partitions"}.get(library_of(data) or "")
    return method is not None and hasattr(data, method) and hasattr(data, "columns")


def sample_of(data: Any, rows: int, seed: int, method: str, keywords: Mapping[str, Any]) -> Any:
    """About so many rows on this machine, or all if there are no more.

    They are random rows, unless the method is to fill along time and needs their neighbours.
    """
    if not rows >= 1:
        raise MissingError(f"sample_rows must be 1 or more, but is {rows}")
    seed %= 2**32
    is_spark = library_of(data) == "pyspark"
    units, order = listed(keywords.get("unit")), listed(keywords.get("order"))
    is_along_time = bool(units or order) and method == "auto"
    if is_along_time and is_spark and "." in order:
        raise MissingError(_NO_ROW_ORDER)
    share = rows / max(data.count() if is_spark else len(data), 1)
    if share < 1 and is_along_time:
        data = _units.sample_of_units(data, int(rows), share, units, order, seed)
    elif share < 1:
        data = data.sample(fraction=share, seed=seed) if is_spark else data.sample(frac=share, random_state=seed)
    return data.toArrow() if is_spark else _computed(data)


def _computed(data: Any) -> Any:
    """Dask cannot join a categorical that has no labels in one partition, and so another type of them."""
    from dask.base import compute
    from dask.dataframe.dispatch import concat

    parts = list(compute(*data.to_delayed()))
    for name in data.select_dtypes("category").columns:
        typed = next((part[name].cat.categories[:0] for part in parts if len(part[name].cat.categories)), None)
        for at, part in enumerate(parts):
            if typed is not None and not len(part[name].cat.categories):
                parts[at] = part.copy()
                parts[at][name] = part[name].cat.set_categories(typed)
    return concat(parts, uniform=True)


def fill_lazily(data: Any, model: _native.Imputer, placeholders: bool) -> Any:
    """The data frame that fills each partition when it is computed."""
    if not model.is_independent_of_batch and model.units is None:
        raise MissingError(
            "the fills of this method depend on the other rows, so they would change with the partitions; "
            "choose another method, or fill each whole group by itself"
        )
    is_spark = library_of(data) == "pyspark"
    if is_spark and model.units is not None and model.takes_row_order:
        raise MissingError(_NO_ROW_ORDER)
    warn([_ONE_SERIES] if model.units == [] and (is_spark or data.npartitions > 1) else [])
    if is_spark:
        return _fill_spark(data, model, placeholders)
    return _fill_dask(data, model, placeholders)


def select(data: Any, names: list[str]) -> Any:
    """The data frame with these columns."""
    if library_of(data) == "pyspark":
        return data.select([f"`{name.replace('`', '``')}`" for name in names])
    labels = {str(label): label for label in data.columns}
    return data[[labels[name] for name in names]]


def _fill_partition(partition: Any, model: _native.Imputer, placeholders: bool, warns: bool = True) -> Any:
    table = table_of(partition).with_index(model.columns)
    filling = model.fill(table.frame(), placeholders, partition=True)
    warn(filling.warnings() if warns else [])
    return table.changed(filling.changes)


def _fill_dask(data: Any, model: _native.Imputer, placeholders: bool) -> Any:
    from dask.delayed import delayed

    from missing._tables.pandas import with_labels

    # Known categories must be the same in every partition, whichever labels its own fills have.
    labels = model.labels
    for name in data.columns:
        if str(name) in labels and data[name].dtype == "category" and data[name].cat.known:
            own = data._meta[name].array
            if (wider := with_labels(own, labels[str(name)])) is not own:
                data = data.astype({name: wider.dtype})
    meta = _fill_partition(data._meta, model, placeholders)
    # As a task of its own, the model goes to each worker once.
    if model.units is not None and data.npartitions > 1:
        return _units.map_dask_units(data, model.units, _fill_partition, delayed(model), placeholders, meta=meta)
    return data.map_partitions(_fill_partition, delayed(model), placeholders, meta=meta)


def _fill_spark(data: Any, model: _native.Imputer, placeholders: bool) -> Any:
    import pyarrow as pa
    from pyspark.sql.types import StructField, StructType

    before = data.limit(0).toArrow().schema
    gaps = pa.table([pa.nulls(1, dtype) for dtype in before.types], before.names)
    filled = _fill_partition(gaps, model, placeholders, warns=False).schema
    old_types, labels, ranges = dict(zip(before.names, before.types, strict=True)), model.labels, model.ranges
    types = {
        name: _type_for_all_fills(old_types.get(name, new), new, labels.get(name), ranges.get(name))
        for name, new in zip(filled.names, filled.types, strict=True)
    }
    fields = {field.name: field for field in data.schema}
    if retyped := {name: dtype for name, dtype in types.items() if dtype != old_types.get(name)}:
        for new in data.sparkSession.createDataFrame(pa.schema(retyped).empty_table()).schema:
            fields[new.name] = StructField(new.name, new.dataType, metadata=fields.get(new.name, new).metadata)

    units = model.units

    def fill_batches(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches if units is None else _as_one(batches):
            own = dict(zip(batch.schema.names, batch.schema.types, strict=True))
            result = _fill_partition(batch, model, placeholders)
            wanted = [retyped[name] if name in retyped else own[name] for name in result.schema.names]
            yield pa.record_batch(list(map(pa.Array.cast, result.columns, wanted)), result.schema.names)

    data = data if units is None else _units.spark_by_unit(data, units)
    return data.mapInArrow(fill_batches, StructType(list(fields.values())))


def _as_one(batches: Iterator[Any]) -> list[Any]:
    """All rows of a partition as one batch, if it has any."""
    import pyarrow as pa

    return [pa.concat_batches(some)] if (some := list(batches)) else []


def _type_for_all_fills(own: Any, filled: Any, labels: list[str] | None, extremes: tuple[float, float] | None) -> Any:
    """The type that holds the cells of every batch. `filled` is that of a batch of nothing but gaps."""
    import pyarrow as pa

    if pa.types.is_string(own) or pa.types.is_large_string(own):
        return own
    try:
        pa.array(labels or extremes or []).cast(filled)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pa.string() if labels else pa.int64() if pa.types.is_integer(filled) else pa.float64()
    return pa.string() if pa.types.is_large_string(filled) else filled
