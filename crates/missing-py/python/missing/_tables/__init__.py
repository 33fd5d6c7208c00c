"""One adapter for each kind of table. A library is imported only once the user has passed one of its tables."""

from typing import Any

from missing._tables.base import Table, library_of

__all__ = ["Table", "library_of", "table_of"]


def table_of(data: Any) -> Table:
    """The adapter for the user's table."""
    library = library_of(data)
    if library == "pandas" and hasattr(data, "iloc"):
        from missing._tables.pandas import PandasTable

        return PandasTable(data)
    if library == "polars":
        from missing._tables.polars import PolarsTable

        return PolarsTable(data)
    if library in ("pyspark", "dask") and hasattr(data, "columns"):
        raise TypeError("this call needs all rows on one machine; collect the table, or a sample of it, first")
    if hasattr(data, "__arrow_c_stream__"):
        from missing._tables.arrow import ArrowTable

        return ArrowTable(data)
    from missing._tables.numpy import NumpyTable

    return NumpyTable(data)
