"""Polars data frames and series, through the Arrow C stream. PyArrow is not needed."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from missing._native import Changes, Frame
from missing._tables.base import Table, default_names
from missing._tables.cells import Array

_LABELS = (pl.Categorical, pl.Enum)


class PolarsTable(Table):
    """Only the columns with new cells are replaced."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, (pl.DataFrame, pl.Series)):
            raise TypeError(f"a Polars {type(data).__name__} holds no cells yet; call .collect() on it first")
        self._data = data.to_frame() if isinstance(data, pl.Series) else data
        super().__init__(self._data.columns, self._data.shape, is_vector=isinstance(data, pl.Series))

    def _frame(self, names: Sequence[str]) -> Frame:
        readable = self._data.clone()
        for position, dtype in enumerate(self._data.dtypes):
            if not _is_readable(dtype):
                readable.replace_column(position, _readable(self._data.to_series(position)))
        # A C string cannot hold every name.
        readable.columns = default_names(len(names))
        return Frame.from_stream(names, readable.__arrow_c_stream__())

    def changed(self, changes: Changes) -> Any:
        result, positions = self._data.clone(), changes.positions
        columns = pl.DataFrame(changes).get_columns() if positions or changes.added_names else []
        for position, new in zip(positions, columns, strict=False):
            old = self._data.to_series(position)
            result.replace_column(position, _in_type_of(old.dtype, new).alias(old.name))
        if changes.added_names:
            return result.hstack(list(map(pl.Series.alias, columns[len(positions) :], changes.added_names)))
        return result.to_series() if self.is_vector else result

    def _with_rows(self, rows: Array) -> Table:
        return PolarsTable(self._data.to_series()[rows] if self.is_vector else self._data[rows])

    def select(self, positions: list[int]) -> Any:
        return self._data[:, positions]


def _is_readable(dtype: pl.DataType) -> bool:
    if dtype.is_numeric():
        return type(dtype).__name__ not in ("Int128", "UInt128", "Float16")
    return dtype.is_temporal() or isinstance(dtype, (pl.String, pl.Boolean, pl.Null))


def _readable(column: pl.Series) -> pl.Series:
    if column.dtype.is_integer():
        # Longer integers are references, whose every digit counts.
        short = column.cast(pl.Int64, strict=False)
        return short if short.null_count() == column.null_count() else column.cast(pl.String)
    if isinstance(column.dtype, _LABELS):
        return column.cast(pl.String)
    if column.dtype.is_float():
        return column.cast(pl.Float32)
    # Of nested values, only the gaps matter.
    marks = pl.select(pl.when(pl.lit(column.is_not_null())).then(pl.lit(b""))).to_series()
    return marks.alias(column.name)


def _in_type_of(dtype: pl.DataType, new: pl.Series) -> pl.Series:
    if isinstance(dtype, pl.Enum) and new.dtype == pl.String:
        labels = pl.concat([dtype.categories, new.drop_nulls().unique(maintain_order=True).alias("category")])
        return new.cast(pl.Enum(labels.unique(maintain_order=True)))
    if _is_readable(dtype) or (dtype.is_integer() and new.dtype.is_float()):
        return new
    restored = new.cast(dtype, strict=False)
    return restored if restored.null_count() == new.null_count() else new
