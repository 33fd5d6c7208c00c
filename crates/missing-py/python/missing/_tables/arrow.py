"""PyArrow tables and record batches, and anything else that gives an Arrow C stream."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from missing._native import Changes, Frame
from missing._tables.base import Table, default_names
from missing._tables.cells import Array


class ArrowTable(Table):
    """Only the columns with new cells are replaced. Fields keep their metadata."""

    def __init__(self, data: Any) -> None:
        self._is_batch = isinstance(data, pa.RecordBatch)
        is_vector = isinstance(data, pa.ChunkedArray)
        self._data = data if isinstance(data, pa.Table) else pa.table({"x0": data} if is_vector else data)
        super().__init__(self._data.column_names, self._data.shape, is_vector)

    def _frame(self, names: Sequence[str]) -> Frame:
        readable = pa.table([_readable(column) for column in self._data.columns], names=default_names(len(names)))
        return Frame.from_stream(names, readable.__arrow_c_stream__())

    def changed(self, changes: Changes) -> Any:
        columns, fields, positions = self._data.columns, list(self._data.schema), changes.positions
        new = pa.table(changes)
        for position, column in zip(positions, new.columns, strict=False):
            columns[position] = _in_type_of(columns[position], column)
            field = fields[position].with_type(columns[position].type)
            fields[position] = field.with_nullable(field.nullable or column.null_count > 0)
        added = new.columns[len(positions) :]
        fields += [pa.field(name, column.type) for name, column in zip(changes.added_names, added, strict=True)]
        return self._own_kind(pa.table(columns + added, schema=pa.schema(fields, self._data.schema.metadata)))

    def _with_rows(self, rows: Array) -> Table:
        # PyArrow cannot take from every type, such as string views, but it can join slices of all.
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        longer = pa.concat_tables(self._data.slice(run[0], len(run)) for run in runs)
        return ArrowTable(self._own_kind(longer.combine_chunks()))

    def select(self, positions: list[int]) -> Any:
        return self._own_kind(self._data.select(positions))

    def _own_kind(self, table: Any) -> Any:
        if self._is_batch:
            return pa.RecordBatch.from_arrays(
                [column.combine_chunks() for column in table.columns], schema=table.schema
            )
        return table.column(0) if self.is_vector and table.num_columns == 1 else table


def _is_text(dtype: Any) -> bool:
    return bool(types.is_string(dtype) or types.is_large_string(dtype) or types.is_string_view(dtype))


def _readable(column: Any) -> Any:
    dtype = column.type
    if types.is_dictionary(dtype):
        values = _readable(column.cast(dtype.value_type))
        return values if types.is_binary(values.type) else values.cast(pa.large_string())
    if types.is_timestamp(dtype):
        return column.cast(pa.timestamp(dtype.unit))
    if types.is_float16(dtype):
        return column.cast(pa.float32())
    if types.is_decimal(dtype):
        is_plain = dtype.precision <= 38 and 0 <= dtype.scale <= dtype.precision
        return column.cast(pa.decimal128(dtype.precision, dtype.scale) if is_plain else pa.float64())
    is_plain = types.is_primitive(dtype) and not types.is_interval(dtype)
    if is_plain or _is_text(dtype) or types.is_null(dtype):
        return column
    # Of nested values, only the gaps matter.
    return pc.if_else(column.is_valid(), b"", None)


def _in_type_of(old: Any, new: Any) -> Any:
    """The column in its own type, unless Rust has widened it to hold the new cells."""
    dtype = old.type
    if types.is_dictionary(dtype):
        return _in_dictionary_of(old, new)
    if types.is_decimal(dtype) and types.is_floating(new.type):
        return _in_decimals_of(old, new)
    is_alike = (
        (_is_text(dtype) and _is_text(new.type))
        or (types.is_temporal(dtype) and types.is_temporal(new.type))
        or (types.is_floating(dtype) and types.is_floating(new.type))
        or (types.is_decimal(dtype) and types.is_decimal(new.type))
    )
    return new.cast(dtype, safe=False) if is_alike else new


def _in_decimals_of(old: Any, new: Any) -> Any:
    """Floats only stand for the cells, so those that have not changed are taken from the old column."""
    try:
        return pc.if_else(pc.equal(old.cast(pa.float64()), new).fill_null(False), old, new.cast(old.type)).cast(
            old.type
        )
    except pa.ArrowInvalid:
        return new


def _in_dictionary_of(old: Any, new: Any) -> Any:
    """Keeps the order of the labels, and those that no row has."""
    dtype = old.type
    try:
        own = pa.concat_arrays([pa.array([], dtype.value_type), *(chunk.dictionary for chunk in old.chunks)])
        labels, texts = own.unique().drop_null(), new.cast(pa.large_string()).combine_chunks()
        known = _readable(labels).cast(pa.large_string())
        further = texts.filter(pc.invert(pc.is_in(texts, known))).unique().drop_null()
        labels = pa.concat_arrays([labels, further.cast(_readable(labels).type).cast(dtype.value_type)])
        codes = pc.index_in(texts, pa.concat_arrays([known, further])).cast(dtype.index_type)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return new
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, labels, ordered=dtype.ordered)])
