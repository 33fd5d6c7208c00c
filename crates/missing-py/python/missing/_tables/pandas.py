"""pandas data frames and series. They go through NumPy, so PyArrow is not needed."""

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from missing._native import Changes, Frame, MissingError
from missing._tables import cells, objects
from missing._tables.base import Table
from missing._tables.cells import Array

if TYPE_CHECKING:
    from missing._native import _Wire

try:
    from pandas.api.internals import create_dataframe_from_blocks
except ImportError:  # pandas 2
    create_dataframe_from_blocks = None


class PandasTable(Table):
    """Keeps the index, the labels of the columns, their types, `attrs` and the subclass."""

    def __init__(self, data: Any) -> None:
        self._original = data
        self._data = data.to_frame() if data.ndim == 1 else data
        super().__init__(self._data.columns.tolist(), self._data.shape, is_vector=data.ndim == 1)
        self._columns = _columns_of(self._data)
        self._levels: dict[str, int] = {}

    def with_index(self, only: Container[str | None] | None = None) -> Table:
        levels = _levels_of(self._data.index)
        self._levels = {name: at for name, at in levels if name not in self.names and (only is None or name in only)}
        self.index_names = list(self._levels)
        return self

    def _frame(self, names: Sequence[str]) -> Frame:
        index = [_level_cells(self._data.index, at) for at in self._levels.values()]
        return Frame.from_columns([*names, *self.index_names], [_encode(it) for it in self._columns + index])

    def changed(self, changes: Changes) -> Any:
        columns = self._columns + [_level_cells(self._data.index, at) for at in self._levels.values()]
        new = {
            position: _written(columns[position], cells.rows_of(rows), *cells.decode(wire))
            for position, rows, wire in changes.cells()
        }
        places = dict(enumerate(self._levels.values(), len(self._columns)))
        if changes.rows is None and (new.keys() & places.keys()) - set(changes.time_positions):
            raise MissingError("the index never changes; make it a column with reset_index()")
        levels = {at: new.pop(position) for position, at in places.items() if position in new}
        can_assemble = create_dataframe_from_blocks is not None and type(self._data) is pd.DataFrame
        result = self._assembled(new) if can_assemble else self._replaced(new)
        if levels:
            result.index = _with_levels(result.index, levels)
        if added := changes.added():
            return self._with_indicators(result, added)
        return result.iloc[:, 0].rename(self._original.name) if self.is_vector else result

    def _with_rows(self, rows: Array) -> Table:
        longer = self._original.take(rows)
        return (
            PandasTable(longer).with_index(self._levels) if self._levels else PandasTable(longer.reset_index(drop=True))
        )

    def select(self, positions: list[int]) -> Any:
        return self._data.iloc[:, positions]

    def _assembled(self, new: dict[int, Any]) -> Any:
        """Many times quicker than replacing the columns one by one."""
        blocks = []
        alike: dict[Any, dict[int, Array]] = {}
        for position, old in enumerate(self._columns):
            column = new.get(position, old)
            if isinstance(column, np.ndarray):
                alike.setdefault(column.dtype, {})[position] = column
            else:
                blocks.append((column.copy(), np.array([position])))
        blocks += [(np.array(list(group.values()), dtype), np.array(list(group))) for dtype, group in alike.items()]
        result = create_dataframe_from_blocks(blocks, self._data.index.copy(), self._data.columns.copy())
        return result.__finalize__(self._data)

    def _replaced(self, new: dict[int, Any]) -> Any:
        result = self._data.copy()
        for position, column in new.items():
            # pandas would infer another type from a bare array of objects.
            result.isetitem(
                position, pd.Series(column, result.index, dtype=object) if column.dtype == object else column
            )
        return result

    def _with_indicators(self, result: Any, added: "list[tuple[str, _Wire]]") -> Any:
        labels: Any = [name for name, _ in added]
        own = result.columns
        if own.nlevels > 1:
            labels = pd.MultiIndex.from_tuples([(name,) + ("",) * (own.nlevels - 1) for name in labels])
        elif own.dtype.kind in "iu":
            # scikit-learn refuses a mixture of numbers and text as names.
            labels = range(own.max() + 1, own.max() + 1 + len(added))
        flags = np.column_stack([cells.decode(wire)[0] for _, wire in added]).astype(np.int8)
        joined = pd.concat([result, pd.DataFrame(flags, result.index, labels)], axis=1)
        joined.columns.names = own.names
        return joined.__finalize__(result)


def _levels_of(index: Any) -> list[tuple[str, int]]:
    """The levels that say something of the rows, with the names that `reset_index` would give them."""
    if index.nlevels > 1:
        return [(f"level_{at}" if name is None else str(name), at) for at, name in enumerate(index.names)]
    if index.name is not None:
        return [(str(index.name), 0)]
    return [("index", 0)] if isinstance(index, (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex)) else []


def _level_cells(index: Any, at: int) -> Any:
    level = index.get_level_values(at)
    level = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
    return np.asarray(level) if isinstance(level.dtype, np.dtype) else level.array


def _with_levels(index: Any, new: dict[int, Any]) -> Any:
    levels = [index.get_level_values(at) for at in range(index.nlevels)]
    for at, values in new.items():
        old, level = levels[at], pd.Index(values, name=levels[at].name)
        levels[at] = level.to_period(old.freq) if isinstance(old, pd.PeriodIndex) else level
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]


def _columns_of(data: Any) -> list[Any]:
    """Each column as a NumPy array or, if its type is pandas' own, an extension array."""
    # A series for each column would take longer than filling one row does.
    quickly = getattr(data, "_iter_column_arrays", None)
    columns = quickly() if quickly else (column for _, column in data.items())
    return [np.asarray(it) if isinstance(it.dtype, np.dtype) else getattr(it, "array", it) for it in columns]


def _encode(column: Any) -> "_Wire":
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return cells.encode(column)
    if _is_dictionary(dtype):
        return _encode(_as_categorical(column))
    if isinstance(dtype, pd.CategoricalDtype):
        return cells.encode_labels(column.codes, dtype.categories.tolist())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return cells.encode(_in_utc(column))
    if dtype.type is str:
        codes, labels = column.factorize()
        return cells.encode_labels(codes, labels.tolist())
    gaps = np.asarray(column.isna())
    if dtype.kind in "iufb" and hasattr(dtype, "numpy_dtype"):
        return cells.encode(column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), gaps)
    return cells.encode(objects.array_of(list(column)), gaps)


def _written(column: Any, rows: Array, values: Array, gaps: Array) -> Any:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        if dtype.kind not in "iub" or not gaps.any():
            return cells.written(column, rows, values, gaps)
        # The nullable type keeps the other cells as they are, which floats would not.
        return _written(pd.array(column), rows, values, gaps)
    if _is_dictionary(dtype):
        return _in_dictionary(_written_categories(_as_categorical(column), rows, values, gaps), dtype)
    if isinstance(dtype, pd.CategoricalDtype):
        return _written_categories(column, rows, values, gaps)
    if isinstance(dtype, pd.DatetimeTZDtype) and values.dtype.kind == "M":
        moments = pd.DatetimeIndex(cells.written(_in_utc(column), rows, values, gaps))
        return moments.tz_localize("UTC").tz_convert(dtype.tz).array
    if dtype.kind in "iufb" and hasattr(dtype, "numpy_dtype"):
        wide = cells.dtype_for(dtype.numpy_dtype, values, has_gaps=False)
        if wide.kind != "O":
            return _assigned(_widened(column, wide), rows, values.astype(wide), gaps)
    if dtype.type is str and values.dtype == object:
        return _assigned(column.copy(), rows, values, gaps)
    result = cells.written(objects.array_of(list(column)), rows, values, gaps)
    try:
        return pd.array(result, dtype)
    except (TypeError, ValueError):
        return result


def _is_dictionary(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type")


def _as_categorical(column: Any) -> Any:
    return column.__arrow_array__().to_pandas().array


def _in_dictionary(column: Any, dtype: Any) -> Any:
    import pyarrow as pa

    try:
        return pd.arrays.ArrowExtensionArray(pa.array(column).cast(dtype.pyarrow_dtype))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return column


def _assigned(column: Any, rows: Array, values: Array, gaps: Array) -> Any:
    if not gaps.all():
        column[rows[~gaps]] = values[~gaps]
    if gaps.any():
        column[rows[gaps]] = None
    return column


def _widened(column: Any, wide: np.dtype[Any]) -> Any:
    """A copy of a nullable column in the nullable type for `wide`."""
    if wide == column.dtype.numpy_dtype:
        return column.copy()
    return column.astype(f"{wide.name}[pyarrow]" if isinstance(column.dtype, pd.ArrowDtype) else wide.name.title())


def with_labels(column: Any, texts: list[str]) -> Any:
    """A categorical that has these labels too, in the type of its others where they can be."""
    others = column.categories
    known = set(map(objects.label_text, others.tolist()))
    if not (unknown := [text for text in dict.fromkeys(texts) if text not in known]):
        return column
    new = _as_categories(unknown, others.dtype)
    return column.set_categories(others.append(new) if len(others) else new)


def _written_categories(column: Any, rows: Array, values: Array, gaps: Array) -> Any:
    texts = [objects.label_text(value) for value in values[~gaps].tolist()]
    codes = {objects.label_text(label): code for code, label in enumerate(column.categories.tolist())}
    codes |= {text: code for code, text in enumerate(dict.fromkeys(it for it in texts if it not in codes), len(codes))}
    column = with_labels(column, texts)
    new = column.codes.astype(np.int64)
    new[rows[gaps]] = -1
    new[rows[~gaps]] = [codes[text] for text in texts]
    return pd.Categorical.from_codes(new, dtype=column.dtype)


def _as_categories(texts: list[str], dtype: Any) -> Any:
    if dtype.kind == "b":
        return pd.Index([text == "true" for text in texts] if set(texts) <= {"true", "false"} else texts)
    try:
        return pd.Index(texts) if dtype == np.dtype(object) else pd.Index(texts).astype(dtype)
    except (TypeError, ValueError):
        return pd.Index(texts)


def _in_utc(column: Any) -> Array:
    return np.asarray(column.tz_convert(None))
