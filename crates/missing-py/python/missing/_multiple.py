"""Multiple imputation: several drawn copies of a table, and estimates that are pooled over them."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from missing import _native
from missing._filling import Data, Filling
from missing._reports import Report, warn
from missing._settings import Angles, Column, Columns, Reading, by_name, filling_settings, roles_of, settings_of
from missing._tables import table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def pool(
    data: Any,
    formula: str,
    *,
    family: Literal["gaussian", "binomial"] | None = None,
    copies: int | None = None,
    method: str = "pmm",
    iterations: int | None = None,
    donors: int | None = None,
    by: Columns = None,
    plan: Mapping[Column, Any] | None = None,
    bounds: Mapping[Column, tuple[Any, Any]] | None = None,
    circular: Angles = None,
    shift: Mapping[Column, float] | None = None,
    confidence: float = 0.95,
    **reading: Unpack[Reading],
) -> Report:
    """Fits a regression with honest standard errors, by multiple imputation.

    Parameters
    ----------
    data : table
        Columns outside the formula help to draw its gaps.
    formula : str
        As in R: `y ~ a + b`, with `a:b` or `a*b` for interactions and odd names in backticks.
    family : str
        Linear or logistic regression. By default logistic if the outcome holds labels.
    copies : int
        By default 20, or the percentage of incomplete rows if that is more.
    method : str
        How to draw the gaps: `pmm`, `norm`, `cart` or `hot-deck`, with `iterations` and `donors`.
    by, plan, bounds
        As for `impute`: draw within groups, draw single columns in another way, keep draws within limits.
    circular : columns or dict
        As for `impute`. An angle in the formula is a plain number.
    shift : dict
        An amount to add to a column's draws, to see whether the conclusions survive it.
    confidence : float
        The share of such intervals that hold the true value.
    **reading
        `ignore`, `categorical`, `na`, `dont_care`, `concept`, `exact_labels`, `order`, `unit`, `independent`
        and `seed`, as for `impute`.

    Returns
    -------
    A report whose `terms` each have `term`, `estimate`, `std_error`, `df`, `low`, `high`, `p_value` and `fmi`.
    """
    table = table_of(data).with_index()
    settings = settings_of(
        table,
        reading,
        roles_of(table, by=by, bounds=bounds, circular=circular),
        plan=by_name(table, "plan", plan),
        formula=formula,
        family=family,
        copies=copies,
        method=method,
        options={"iterations": iterations, "donors": donors},
        shift=list(by_name(table, "shift", shift).items()),
        confidence=confidence,
    )
    return Report(_native.pool(table.frame(), settings))


def copies(
    data: Data,
    count: int = 20,
    method: str = "pmm",
    *,
    shift: Mapping[Column, float] | None = None,
    **options: Unpack[Filling],
) -> list[Data]:
    """Draws `count` filled copies of a table, for an analysis that `pool` does not offer.

    Analyse each copy and pool the results with `rubin`; never average the copies. `method` and
    `shift` are as for `pool`, and the other keywords as for `impute`.
    """
    table = table_of(data).with_index()
    shifts = list(by_name(table, "shift", shift).items())
    fillings = _native.copies(table.frame(), filling_settings(table, method, options, copies=count, shift=shifts))
    warn(list(dict.fromkeys(note for filling in fillings for note in filling.warnings())))
    return [table.changed(filling.changes) for filling in fillings]


def rubin(
    estimates: Iterable[float], variances: Iterable[float], *, complete_df: float = math.inf, confidence: float = 0.95
) -> dict[str, float]:
    """Pools one estimate and its variance (its squared standard error) from each copy, by Rubin's rules.

    `complete_df` is the degrees of freedom that a table without gaps would give. The result has
    `estimate`, `std_error`, `df`, `low`, `high`, `p_value`, `fmi`, `within` and `between`.
    """
    pooled = json.loads(_native.rubin(list(estimates), list(variances), complete_df, confidence))
    # JSON has no infinity.
    absent = {"df": math.inf}
    return {name: absent.get(name, math.nan) if value is None else value for name, value in pooled.items()}
