"""Tables that outgrow one machine: fit on a sample, then fill partition by partition."""

from collections.abc import Iterator
from typing import Any

from missing import _native
from missing._native import MissingError
from missing._reports import warn
from missing._tables import library_of, table_of

DEFAULT_SAMPLE_ROWS = 100_000


def is_distributed(data: object) -> bool:
    """Whether it is a data frame of Spark or Dask."""
    method = {"pyspark": "mapInArrow", "dask": "map_partitions"}.get(library_of(data) or "")
    return method is not None and hasattr(data, method) and hasattr(data, "columns")


def sample_of(data: Any, rows: int, seed: int) -> Any:
    """About so many random rows on this machine, or all if there are no more."""
    if not rows >= 1:
        raise MissingError(f"sample_rows must be 1 or more, but is {rows}")
    seed %= 2**32
    if library_of(data) == "pyspark":
        share = rows / max(data.count(), 1)
        return (data.sample(fraction=share, seed=seed) if share < 1 else data).toArrow()
    share = rows / max(len(data), 1)
    return (data.sample(frac=share, random_state=seed) if share < 1 else data).compute()


def fill_lazily(data: Any, model: _native.Imputer, placeholders: bool) -> Any:
    """The data frame that fills each partition when it is computed."""
    if not model.is_independent_of_batch:
        raise MissingError(
            "the fills of this method depend on the other rows, so they would change with the partitions; "
            "choose another method, or fill each whole group by itself"
        )
    if library_of(data) == "pyspark":
        return _fill_spark(data, model, placeholders)
    from dask.delayed import delayed

    meta = _fill_partition(data._meta, model, placeholders)
    # As a task of its own, the model goes to each worker once.
    return data.map_partitions(_fill_partition, delayed(model), placeholders, meta=meta)


def _fill_partition(partition: Any, model: _native.Imputer, placeholders: bool) -> Any:
    table = table_of(partition)
    filling = model.fill(table.frame(), placeholders, partition=True)
    warn(filling.warnings())
    return table.changed(filling.changes)


def _fill_spark(data: Any, model: _native.Imputer, placeholders: bool) -> Any:
    from pyspark.sql.types import StructField, StructType

    def fill_batches(batches: Iterator[Any]) -> Iterator[Any]:
        return (_fill_partition(batch, model, placeholders) for batch in batches)

    before = data.limit(0).toArrow()
    after = _fill_partition(before, model, placeholders)
    old_types = dict(zip(before.column_names, before.schema.types, strict=True))
    fields = {field.name: field for field in data.schema}
    if retyped := [field.name for field in after.schema if field.type != old_types.get(field.name)]:
        for new in data.sparkSession.createDataFrame(after.select(retyped)).schema:
            fields[new.name] = StructField(new.name, new.dataType, metadata=fields.get(new.name, new).metadata)
    return data.mapInArrow(fill_batches, StructType(list(fields.values())))
