"""The units of a Spark or Dask table: a sample that keeps them together, and partitions that hold them whole."""

from collections.abc import Callable
from typing import Any

import numpy as np

from missing._native import MissingError
from missing._tables import library_of

#: Where a time is declared, a sample has so many units at least, and only the start and the end of long ones.
_FEWEST_UNITS = 20
_KEY, _PART, _ROW, _INDEX = (f"__missing_{name}__" for name in ("key", "part", "row", "index"))


def sample_of_units(data: Any, rows: int, share: float, units: list[Any], order: list[Any], seed: int) -> Any:
    """A lazy table of about so many rows, which are this share of all, with their neighbours in time."""
    is_spark = library_of(data) == "pyspark"
    if units:
        data = (_some_spark_units if is_spark else _some_dask_units)(data, share, units, bool(order), seed)
    if not order or (data.count() if is_spark else len(data)) <= 2 * rows:
        return data
    # Fills keep to the fitted range, and that of a trend is at its two ends.
    return (_spark_ends if is_spark else _dask_ends)(data, order, max(rows // 2, 1))


def spark_by_unit(data: Any, units: list[str]) -> Any:
    """The same rows, with those of a unit in one partition."""
    return data.repartition(_spark_key(data, units, 0)) if units else data.repartition(1)


def map_dask_units(data: Any, units: list[str], fill: Callable[..., Any], *arguments: Any, meta: Any) -> Any:
    """Like `map_partitions`, but `fill` sees whole units. The rows return to their partitions and places."""
    import dask.dataframe as dd
    from dask.delayed import delayed

    def from_parts(change: Callable[..., Any], table: Any, *more: Any) -> Any:
        parts = [delayed(change)(part, at, *more) for at, part in enumerate(table.to_delayed())]
        return dd.from_delayed(parts, meta=change(table._meta, 0, *more), verify_meta=False)

    count, marked = data.npartitions, from_parts(_marked, data, units)
    gathered = marked.shuffle(_KEY) if units else marked.repartition(npartitions=1)
    marks = {name: marked._meta[name].array for name in (_PART, _ROW, _INDEX)}
    filled = gathered.map_partitions(_fill_marked, fill, *arguments, meta=meta.assign(**marks))
    returned = filled.set_index(_PART, divisions=[*range(count), count - 1]).clear_divisions()
    return returned.map_partitions(_unmarked, data.index.name, meta=meta)


def _marked(part: Any, at: int, units: list[str]) -> Any:
    marks = {_PART: np.full(len(part), at), _ROW: np.arange(len(part)), _INDEX: part.index.array}
    return part.assign(**marks, **{_KEY: _dask_keys(part, units, 0).to_numpy()})


def _fill_marked(part: Any, fill: Callable[..., Any], *arguments: Any) -> Any:
    part = part.sort_values([_PART, _ROW])
    filled = fill(part.drop(columns=[_KEY, _PART, _ROW, _INDEX]), *arguments)
    return filled.assign(**{name: part[name].array for name in (_PART, _ROW, _INDEX)})


def _unmarked(part: Any, index_name: Any) -> Any:
    return part.sort_values(_ROW).set_index(_INDEX).rename_axis(index_name).drop(columns=_ROW)


def _wanted_units(count: int, share: float, has_order: bool) -> int:
    return max(round(share * count), _FEWEST_UNITS if has_order else 1)


def _spark_column(data: Any, key: Any) -> Any:
    name = _label(data, key)
    return data[f"`{name.replace('`', '``')}`"]


def _spark_key(data: Any, units: list[Any], seed: int) -> Any:
    """Labels that differ only in case or outer spaces may be one unit, so they share a key."""
    from pyspark.sql import functions as sql

    texts = (sql.lower(sql.regexp_replace(_spark_column(data, key).cast("string"), r"\s", "")) for key in units)
    return sql.xxhash64(sql.lit(seed), *texts)


def _some_spark_units(data: Any, share: float, units: list[Any], has_order: bool, seed: int) -> Any:
    key = _spark_key(data, units, seed)
    keys = data.select(key.alias(_KEY)).distinct()
    chosen = keys.orderBy(_KEY).limit(_wanted_units(keys.count(), share, has_order))
    return data.where(key <= chosen.agg({_KEY: "max"}).first()[0])


def _spark_ends(data: Any, order: list[Any], rows: int) -> Any:
    time = [_spark_column(data, key) for key in order]
    first = data.orderBy(*(part.asc_nulls_last() for part in time)).limit(rows)
    return first.union(data.orderBy(*(part.desc_nulls_last() for part in time)).limit(rows))


def _dask_cells(part: Any, key: Any) -> Any:
    is_index = key not in part.columns and str(key) == str(part.index.name or "index")
    return (part.index.to_series() if is_index else part[_label(part, key)]).reset_index(drop=True)


def _dask_keys(part: Any, units: list[Any], seed: int) -> Any:
    """The same for a unit in any partition, also where a gap has made floats of its whole numbers."""
    import pandas as pd

    keys = np.full(len(part), seed, np.uint64)
    for unit in units:
        codes, labels = pd.factorize(_dask_cells(part, unit), use_na_sentinel=False)
        texts = np.array([str(label).strip().lower().removesuffix(".0") for label in labels], object)
        keys = pd.util.hash_array(keys ^ pd.util.hash_array(texts)[codes])
    return pd.Series(keys >> np.uint64(1), part.index, np.int64, _KEY)


def _some_dask_units(data: Any, share: float, units: list[Any], has_order: bool, seed: int) -> Any:
    keys = data.map_partitions(_dask_keys, units, seed, meta=_dask_keys(data._meta, units, seed)).drop_duplicates()
    last = keys.nsmallest(_wanted_units(len(keys), share, has_order)).compute().max()
    return data.map_partitions(_up_to_key, units, seed, int(last), meta=data._meta)


def _up_to_key(part: Any, units: list[Any], seed: int, last: int) -> Any:
    return part[_dask_keys(part, units, seed).to_numpy() <= last]


def _dask_ends(data: Any, order: list[Any], rows: int) -> Any:
    import dask.dataframe as dd
    from dask.delayed import delayed

    # Merging a few at a time keeps any one task small.
    parts = [delayed(_ends)([part], order, rows) for part in data.to_delayed()]
    while len(parts) > 1:
        parts = [delayed(_ends)(parts[at : at + 8], order, rows) for at in range(0, len(parts), 8)]
    return dd.from_delayed(parts, meta=data._meta, verify_meta=False)


def _ends(parts: list[Any], order: list[Any], rows: int) -> Any:
    import pandas as pd
    from dask.dataframe.dispatch import concat

    joined = concat([part for part in parts if len(part)] or parts[:1], uniform=True)
    time = pd.DataFrame({at: _dask_cells(joined, key) for at, key in enumerate(order) if key != "."})
    places = time.dropna().sort_values(list(time.columns)).index if len(time.columns) else range(len(joined))
    return joined.iloc[np.union1d(places[:rows], places[-rows:]).astype(np.intp)]


def _label(data: Any, key: Any) -> Any:
    """The label of the column that a keyword or a model names."""
    labels = list(data.columns)
    by_text = {str(label).strip().lower(): label for label in labels} | {str(label): label for label in labels}
    for text in (str(key), str(key).strip().lower()):
        if text in by_text:
            return by_text[text]
    if isinstance(key, int) and -len(labels) <= key < len(labels):
        return labels[key]
    raise MissingError(f"there is no column {key!r}")
