"""Filling a table in one call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from missing import _cluster, _native
from missing._native import MissingError
from missing._reports import FillReport, warn
from missing._settings import Angles, Column, Columns, Reading, declared_names, filling_settings
from missing._tables import table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")


class Filling(Reading, total=False):
    """The keywords of `impute`."""

    columns: Columns
    by: Columns
    within_class: Column
    target: Column
    plan: Mapping[Column, Any]
    bounds: Mapping[Column, tuple[Any, Any]]
    circular: Angles
    round: bool
    add_indicator: bool
    confidence: float
    # The options of single methods.
    value: Any
    neighbors: int
    iterations: int
    donors: int
    max_gap: int
    corridor: Mapping[Column, float]
    quality: float
    reliability: float
    classic: bool
    split: bool
    anyway: bool
    analogy: str
    full: bool


@overload
def impute(
    data: Data,
    method: str = ...,
    *,
    return_report: Literal[False] = ...,
    insert_rows: bool = ...,
    sample_rows: int = ...,
    **options: Unpack[Filling],
) -> Data: ...
@overload
def impute(
    data: Data, method: str = ..., *, return_report: Literal[True], insert_rows: bool = ..., **options: Unpack[Filling]
) -> tuple[Data, FillReport]: ...
def impute(
    data: Any,
    method: str = "auto",
    *,
    return_report: bool = False,
    insert_rows: bool = False,
    sample_rows: int = _cluster.DEFAULT_SAMPLE_ROWS,
    **options: Unpack[Filling],
) -> Any:
    """Fills the gaps of a table. Observed cells never change, and `data` is not written to.

    A gap that stays open, as in an identifier or a column without any value, gives a `MissingWarning`.

    Parameters
    ----------
    data : pandas, Polars, PyArrow, NumPy, Spark or Dask table, or a single column
    method : str
        `auto`, `mean`, `median`, `mode`, `constant`, `closest-fit`, `knn`, `linear`, `forest`,
        `forward`, `backward`, `interpolate`, `reduction`, `analogy`, `pmm`, `norm`, `cart` or `hot-deck`.
    return_report : bool
        Also return a `FillReport`, with each column's held-out error and each fill's corridor. It
        then takes the place of the warning.
    insert_rows : bool
        Add a row for each absent step of a regular series, and fill it. A pandas index that holds the time
        grows with the rows; a plain one is numbered anew.
    sample_rows : int
        Spark and Dask: about how many rows to fit on.
    columns : columns
        Fill only these, even if they look like identifiers. The others still predict.
    by, within_class, target : columns, column, column
        The groups to work within; the class within which to fill; a column that is neither filled nor used.
    order, unit : columns
        The time, its parts such as `["year", "month"]`, or `"."` for the table's order; what the rows of one
        subject, sensor or school share. By default both are sought among the columns and a named, dated or
        multi-level index.
    independent : bool, default False
        Look for no time and no units.
    plan : dict
        Other methods for single columns: `{"age": "median", "pay": {"method": "knn", "neighbors": 3}}`.
    bounds : dict
        Limits on a column's fills, in place of its observed range: `{"age": (0, None)}`.
    circular : columns or dict
        Angles in degrees, or with their full turn: `{"hour": 24}`. They are filled around the circle. By default
        they are found by name and range; a turn of 0 says that a column is none.
    round : bool, default True
        Whether a column of whole numbers gets whole fills.
    add_indicator : bool, default False
        Add a 0/1 column `NAME_missing` for each column with gaps.
    confidence : float, default 0.9
        The share of true values that the report's corridors hold.
    ignore, categorical : columns
        Columns that are carried through and never used; columns whose numbers are labels.
    na, dont_care, concept : value, list, or dict by column
        Further spellings of a gap; of a cell where no value applies; of an attribute-concept gap.
    exact_labels : bool, default False
        Keep labels apart that differ only in letter case or outer spaces.
    seed : int, default 0
    **options
        The method's own, such as `neighbors` for `knn` or `value` for `constant`.

    Returns
    -------
    A table of the same kind, or that table and the report.

    Examples
    --------
    >>> import missing, numpy as np
    >>> missing.impute(np.array([1.5, np.nan, 2.5]), "mean").tolist()
    [1.5, 2.0, 2.5]
    """
    if _cluster.is_distributed(data):
        if return_report or options.get("within_class") is not None:
            raise MissingError("return_report and within_class need all rows on one machine; use them on a sample")
        if insert_rows:
            raise MissingError("insert_rows needs all rows on one machine; use it on one unit at a time")
        sample = table_of(_cluster.sample_of(data, sample_rows, options.get("seed") or 0, method, options))
        sample = sample.with_index(declared_names(options))
        model, _ = _native.Imputer.fit(sample.frame(), filling_settings(sample, method, options), fill=False)
        return _cluster.fill_lazily(data, model, placeholders=False)
    table = table_of(data).with_index()
    filling = _native.impute(table.frame(), filling_settings(table, method, options, insert_rows=insert_rows))
    result = table.revised(filling.changes)
    if return_report:
        return result, FillReport(filling)
    warn(filling.warnings())
    return result
