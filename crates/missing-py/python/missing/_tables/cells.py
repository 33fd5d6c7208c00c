"""A NumPy column to plain bytes for Rust, and new cells from Rust into a copy of it."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from missing._tables import objects

if TYPE_CHECKING:
    from missing._native import _Wire

Array: TypeAlias = NDArray[Any]

# The kinds of a column and of its new cells, where neither has fractions or NaN.
_WHOLE = ("ii", "ui", "uu", "bb")


def encode(column: Array, gaps: Array | None = None) -> "_Wire":
    """The column for Rust. `gaps` marks the gaps that its values do not show."""
    kind = column.dtype.kind
    if kind == "f":
        return _wire("float", column.astype(np.float64, copy=False), gaps)
    if kind == "u" and column.itemsize == 8:
        return _wire("uint", column.astype(np.uint64, copy=False), gaps)
    if kind in "iub":
        return _wire("bool" if kind == "b" else "int", column.astype(np.int64, copy=False), gaps)
    if kind in "Mm":
        return _encode_times(column, np.isnat(column) if gaps is None else gaps | np.isnat(column))
    return _encode_objects(column.astype(object, copy=False), gaps)


def encode_labels(codes: Array, labels: list[Any]) -> "_Wire":
    """A column of positions in `labels`, negative at a gap."""
    return "labels", codes.astype(np.int64).tobytes(), None, [objects.label_text(label) for label in labels]


def decode(wire: "_Wire") -> tuple[Array, Array]:
    """The values of cells from Rust, and which of them are gaps."""
    kind, values, gap_bytes, labels = wire
    gaps = np.frombuffer(gap_bytes or b"", np.bool_)
    if labels is not None:
        return objects.array_of(labels), gaps
    if kind in ("float", "uint"):
        return np.frombuffer(values, np.float64 if kind == "float" else np.uint64), gaps
    integers = np.frombuffer(values, np.int64)
    if kind == "time":
        return objects.array_of([objects.time_of(ticks) for ticks in integers.tolist()]), gaps
    return integers.astype({"int": "int64", "bool": "bool", "date": "datetime64[D]"}.get(kind, kind)), gaps


def rows_of(rows: bytes) -> Array:
    """Positions from Rust."""
    return np.frombuffer(rows, np.int64)


def written(column: Array, rows: Array, values: Array, gaps: Array) -> Array:
    """A copy of the column with new cells, in its own type wherever that holds them."""
    if column.dtype.kind == values.dtype.kind == "f":
        result = column.copy()
        result[rows] = values
        return result
    dtype = dtype_for(column.dtype, values, bool(gaps.any()))
    if dtype.kind != "O":
        result = column.astype(dtype)
        result[rows] = values
        if gaps.any():
            result[rows[gaps]] = np.nan if dtype.kind == "f" else "NaT"
        return result
    # A column of nothing but gaps has an arbitrary type, and takes that of its fills.
    if column.dtype.kind not in "OUT" and len(rows) == len(column) and not gaps.any():
        return values.copy()
    result = column.astype(object)
    result[rows] = objects.like(result, values, gaps)
    if column.dtype.kind == "U" and not gaps.any():
        return result.astype(str)
    return result.astype(column.dtype) if column.dtype.kind == "T" and not gaps.any() else result


def dtype_for(own: np.dtype[Any], values: Array, has_gaps: bool) -> np.dtype[Any]:
    """The column's own type, or a wider one if that cannot hold the values."""
    kinds = own.kind + values.dtype.kind
    if kinds in ("ff", "fi", "MM", "mm"):
        return own
    if kinds in ("if", "uf") or (has_gaps and kinds in _WHOLE):
        return np.dtype(np.float64)
    if kinds in _WHOLE:
        return own if np.array_equal(values.astype(own), values) else np.dtype(np.int64)
    return np.dtype(object)


def _wire(kind: str, values: Array, gaps: Array | None) -> "_Wire":
    return kind, values.tobytes(), None if gaps is None else gaps.tobytes(), None


def _encode_times(column: Array, gaps: Array) -> "_Wire":
    unit = np.datetime_data(column.dtype)[0]
    if column.dtype.kind == "M" and unit in ("Y", "M", "W", "D"):
        return _wire("date", column.astype("datetime64[D]"), gaps)
    kind = ("datetime64" if column.dtype.kind == "M" else "timedelta64") + ("[ns]" if unit == "ns" else "[us]")
    return _wire(kind, column.astype(kind, copy=False), gaps)


def _encode_objects(column: Array, gaps: Array | None) -> "_Wire":
    gaps = objects.gaps_in(column) if gaps is None else gaps | objects.gaps_in(column)
    known = column[~gaps].tolist()
    if (typed := objects.typed(known)) is None:
        codes, labels = objects.coded(known)
        return encode_labels(_spread(codes, gaps, -1), labels)
    return _wire(typed[0], _spread(typed[1], gaps, 0), gaps)


def _spread(known: Array, gaps: Array, blank: int) -> Array:
    cells = np.full(len(gaps), blank).astype(known.dtype)
    cells[~gaps] = known
    return cells
