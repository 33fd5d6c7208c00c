"""NumPy arrays, and whatever NumPy can turn into one."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from missing._native import Changes, Frame, MissingError
from missing._tables import cells
from missing._tables.base import Table, library_of
from missing._tables.cells import Array


class NumpyTable(Table):
    """Rows by columns, or a single column. The mask of a masked array marks gaps."""

    def __init__(self, data: Any) -> None:
        array = _array_of(data)
        self._array = array[:, None] if array.ndim == 1 else array
        self._mask = np.ma.getmaskarray(data).reshape(self._array.shape) if hasattr(data, "recordmask") else None
        super().__init__(None, (len(array), self._array.shape[1]), is_vector=array.ndim == 1)

    def _frame(self, names: Sequence[str]) -> Frame:
        if self._array.dtype.kind == "f" and self._mask is None:
            return Frame.from_floats(names, np.ascontiguousarray(self._array.T, np.float64).tobytes())
        masks = [None] * len(names) if self._mask is None else self._mask.T
        return Frame.from_columns(names, [cells.encode(*pair) for pair in zip(self._array.T, masks, strict=True)])

    def changed(self, changes: Changes) -> Any:
        new = [(position, cells.rows_of(rows), *cells.decode(wire)) for position, rows, wire in changes.cells()]
        added = [cells.decode(wire)[0] for _, wire in changes.added()]
        if self._array.dtype.kind == "f" and all(values.dtype.kind == "f" for _, _, values, _ in new):
            result = self._array.copy(order="K")
            for position, rows, values, _ in new:
                result[rows, position] = values
        else:
            columns = list(self._array.T)
            for position, *patch in new:
                columns[position] = cells.written(columns[position], *patch)
            result = _joined(columns) if columns else self._array.copy()
        if added:
            result = result if result.dtype.kind in "iufb" else result.astype(object)
            result = np.column_stack([result, *(flags.astype(result.dtype) for flags in added)])
        if self._mask is not None:
            mask = np.pad(self._mask, [(0, 0), (0, len(added))])
            for position, rows, _, gaps in new:
                mask[rows, position] = gaps
            result = np.ma.masked_array(result, mask)
        return result[:, 0] if self.is_vector and not added else result

    def _with_rows(self, rows: Array) -> Table:
        array = self._array if self._mask is None else np.ma.masked_array(self._array, self._mask)
        return NumpyTable(array[rows, 0] if self.is_vector else array[rows])

    def select(self, positions: list[int]) -> Any:
        return self._array[:, positions]


def _array_of(data: Any) -> Array:
    if isinstance(data, (str, bytes, os.PathLike)):
        raise TypeError("a table is needed, not a file name; read the file first, or use the `missing` command")
    if library_of(data) == "scipy":
        raise TypeError("sparse data is not supported; convert it with .toarray()")
    array = np.asarray(data)
    if array.dtype.kind == "U" and not isinstance(data, np.ndarray):
        # NumPy would turn the numbers and the NaNs among words into text.
        array = np.asarray(data, object)
    if array.ndim == 0:
        raise TypeError(f"a table must be from pandas, Polars, PyArrow or NumPy, but is a {type(data).__name__}")
    if array.dtype.kind == "c":
        raise MissingError("Complex data not supported; split the columns into their real and imaginary parts")
    if array.ndim > 2 or array.dtype.names:
        raise MissingError(f"an array must be rows by columns of one type, but is {array.shape} of {array.dtype}")
    return array


def _joined(columns: list[Array]) -> Array:
    kinds = {column.dtype.kind for column in columns}
    is_alike = len(kinds) == 1 or kinds <= set("iuf")
    return np.column_stack(columns if is_alike else [column.astype(object) for column in columns])
