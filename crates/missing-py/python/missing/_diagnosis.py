"""Examining a table, and hiding or correcting its cells.

Each function also takes `ignore`, `categorical`, `na`, `dont_care`, `concept`, `exact_labels` and
`seed`, as `impute` does.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from missing import _native
from missing._filling import Data
from missing._reports import Report
from missing._settings import Angles, Column, Columns, Reading, listed, method_options, roles_of, settings_of
from missing._tables import table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def profile(data: Any, *, target: Column = None, columns: Columns = None, **reading: Unpack[Reading]) -> Report:
    """Shows what is missing, for whom, and what to do about it.

    Parameters
    ----------
    data : table
    target : column
        The column that you will predict. Rows with gaps are compared in it first.
    columns : columns
        The columns that you will use. Deletion is also costed for these and the target alone.
    **reading
        `ignore`, `categorical`, `na`, `dont_care`, `concept`, `exact_labels`, `order`, `unit`, `independent`
        and `seed`, as for `impute`.

    Returns
    -------
    A report with `gaps`, `complete_rows`, `columns`, `timeline`, `patterns`, `contrasts`, `disguised` and `advice`.
    """
    table = table_of(data).with_index()
    return Report(_native.profile(table.frame(), settings_of(table, reading, roles_of(table, columns, target=target))))


def hide(
    data: Data,
    rate: float | None = None,
    *,
    count: int | None = None,
    mechanism: Literal["mcar", "mar", "mnar", "top", "alike"] = "mcar",
    columns: Columns = None,
    driver: Column = None,
    target: Column = None,
    **reading: Unpack[Reading],
) -> Data:
    """Returns a copy of the table with some known cells hidden, for experiments.

    Parameters
    ----------
    data : table
    rate, count : float, int
        The share of each column's known cells to hide, by default 0.1, or their number.
    mechanism : str
        `mcar`: by chance. `mar`: likelier where the column `driver` is high. `mnar`: likelier where
        the value itself is high. `top`: the highest values. `alike`: as the table's own gaps lie.
    columns, target : columns, column
        Hide cells only in these; keep the cells of this one.
    **reading
        `seed` and the others of `profile`.
    """
    table = table_of(data).with_index()
    driver = None if driver is None else table.name_of(driver)
    roles = roles_of(table, columns, target=target)
    settings = settings_of(table, reading, roles, rate=rate, count=count, mechanism=mechanism, driver=driver)
    hidden: Data = table.changed(_native.hide(table.frame(), settings))
    return hidden


def compare(
    data: Any,
    methods: Iterable[str] | None = None,
    *,
    target: Column = None,
    columns: Columns = None,
    by: Columns = None,
    within_class: Column = None,
    circular: Angles = None,
    folds: int | None = None,
    repeats: int | None = None,
    rows: int | None = None,
    **reading: Unpack[Reading],
) -> Report:
    """Finds which method suits a table, and what each does to spreads, correlations and a later model.

    Parameters
    ----------
    data : table
    methods : list of str
        By default `median`, `knn`, `linear`, `forest` and `auto`. `mean` always takes part.
    target : column
        Also cross-validate a linear or logistic model of this column after each method, in `folds` folds.
    columns : columns
        Score only these, and predict the target from them alone.
    by, within_class, circular
        As for `impute`.
    repeats, rows : int
        How often to hide cells, and the most rows to use. By default they follow the table's size.
    **reading
        As for `profile`.

    Returns
    -------
    A report with `ranking`, `columns`, `validation` and `advice`.
    """
    table = table_of(data).with_index()
    target = None if target == within_class else target
    roles = roles_of(table, columns, within_class, target=target, by=by, circular=circular)
    settings = settings_of(table, reading, roles, methods=listed(methods), folds=folds, repeats=repeats, rows=rows)
    return Report(_native.compare(table.frame(), settings))


def laws(
    data: Any,
    *,
    columns: Columns = None,
    corridor: Mapping[Column, float] | None = None,
    quality: float | None = None,
    reliability: float | None = None,
    classic: bool = False,
    split: bool = False,
    **reading: Unpack[Reading],
) -> Report:
    """Finds formulas that tie columns together.

    Parameters
    ----------
    data : table
    columns : columns
        Explain only these. The others still serve as inputs.
    corridor : dict
        The largest error to accept in a column.
    quality, reliability : float
        The least share of values within the corridor, and the certainty of that promise.
    classic : bool
        The original alpha-procedure: gap-free predictors, no refitting, and a bound on the terms.
    split : bool
        Keep a third of the rows out of each formula, so that its corridor is guaranteed.
    **reading
        As for `profile`.

    Returns
    -------
    A report whose `laws` each have `column`, `formula`, `terms`, `corridor` and `exact`; and `refused`.
    """
    table = table_of(data).with_index()
    options = {"corridor": corridor, "quality": quality, "reliability": reliability, "classic": classic, "split": split}
    settings = settings_of(table, reading, roles_of(table, columns), options=method_options(table, options))
    return Report(_native.laws(table.frame(), settings))


def check(data: Any, *, columns: Columns = None, **reading: Unpack[Reading]) -> Report:
    """Finds cells that look wrong, in `columns` or everywhere. It changes nothing: see `fix`.

    Returns
    -------
    A report whose `suspects` each have `row` (a position, from 0), `column`, `value`, `suggested`,
    `low`, `high` and `score`.
    """
    table = table_of(data).with_index()
    return Report(_native.check(table.frame(), settings_of(table, reading, roles_of(table, columns))))


def fix(data: Data, suspects: Iterable[Mapping[str, Any]], **reading: Unpack[Reading]) -> Data:
    """Returns a copy of the table with the suggested value of each of `suspects`.

    Pass those suspects of `check` that you accept. You may change `suggested`; `None` makes the cell a
    gap. A suspect whose `value` is no longer in its cell is refused.
    """
    table = table_of(data)
    accepted = [{key: suspect[key] for key in ("row", "column", "value", "suggested")} for suspect in suspects]
    fixed: Data = table.changed(_native.fix(table.frame(), settings_of(table, reading, suspects=accepted)))
    return fixed
