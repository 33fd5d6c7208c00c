"""What every adapter does."""

from abc import ABC, abstractmethod
from collections.abc import Container, Hashable, Sequence
from functools import cache
from numbers import Integral
from typing import Any

from missing._native import Changes, Frame, MissingError
from missing._tables.cells import Array, rows_of

_LIBRARIES = ("pandas", "polars", "pyarrow", "pyspark", "dask", "scipy")


def library_of(data: object) -> str | None:
    """The library whose class, or a subclass of it, `data` has."""
    kind: type = type(data)
    return _library_of_class(kind)


@cache
def _library_of_class(kind: type) -> str | None:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((package for package in packages if package in _LIBRARIES), None)


def default_names(width: int) -> list[str]:
    """The names that scikit-learn gives to the columns of an array."""
    return [f"x{position}" for position in range(width)]


class Table(ABC):
    """The user's table. It is never written to."""

    def __init__(self, labels: Sequence[Hashable] | None, shape: tuple[int, int], is_vector: bool = False) -> None:
        #: The column names as the table has them; `None` for an array.
        self.labels = labels
        self.shape = shape
        #: Whether it came as a single column, and so goes back as one.
        self.is_vector = is_vector
        self.names = default_names(shape[1]) if labels is None else [str(label) for label in labels]
        #: The levels of its index that follow the columns in `frame`.
        self.index_names: list[str] = []

    def with_index(self, only: Container[str | None] | None = None) -> "Table":
        """The same table, in which a named, dated or multi-level index counts as columns."""
        return self

    @property
    def has_text_names(self) -> bool:
        """Whether scikit-learn would take the labels for feature names."""
        return self.labels is not None and all(isinstance(label, str) for label in self.labels)

    def has_label(self, key: object) -> bool:
        """Whether a column has this label."""
        return self.labels is not None and isinstance(key, Hashable) and key in self.labels

    def name_of(self, key: object) -> str:
        """The name of a column that is given by its label or its position."""
        if isinstance(key, Integral) and not self.has_label(key):
            if not -len(self.names) <= int(key) < len(self.names):
                raise MissingError(f"there is no column {key}; the table has {len(self.names)}, counted from 0")
            return self.names[int(key)]
        return str(key)

    def frame(self, names: Sequence[str] | None = None) -> Frame:
        """The cells for Rust, under the table's own names unless others are given."""
        return self._frame(self.names if names is None else names)

    @abstractmethod
    def _frame(self, names: Sequence[str]) -> Frame: ...

    @abstractmethod
    def changed(self, changes: Changes) -> Any:
        """A new table of the same kind, with the changes."""

    def revised(self, changes: Changes) -> Any:
        """Like `changed`, for changes that may add rows."""
        rows = changes.rows
        return (self if rows is None else self._with_rows(rows_of(rows))).changed(changes)

    @abstractmethod
    def _with_rows(self, rows: Array) -> "Table":
        """The table at these rows."""

    @abstractmethod
    def select(self, positions: list[int]) -> Any:
        """A table of the same kind with these columns."""
