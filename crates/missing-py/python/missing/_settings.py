"""Keyword arguments as the JSON that Rust reads. Rust checks their values."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias, TypedDict

import numpy as np

from missing._native import MissingError
from missing._tables import Table
from missing._tables.objects import label_text

#: A column by its label or, where no column has that label, its position.
Column: TypeAlias = Any
#: One column or several.
Columns: TypeAlias = Any
#: One spelling of a gap, several, or a mapping from columns to those.
Tokens: TypeAlias = Any
#: Columns in degrees, or a mapping from columns to a full turn in their unit.
Angles: TypeAlias = Any


class Reading(TypedDict, total=False):
    """The keywords that every function takes."""

    ignore: Columns
    categorical: Columns
    na: Tokens
    dont_care: Tokens
    concept: Tokens
    exact_labels: bool
    order: Columns
    unit: Columns
    independent: bool
    seed: int


#: Options of the command line that would otherwise be refused as options of the method.
_SPELLED_OTHERWISE = {"indicator": "add_indicator=True", "no_round": "round=False", "copies": "missing.copies"}
_TOKEN_STATES = {"na": "lost", "dont_care": "dont_care", "concept": "concept"}


def settings_of(
    table: Table, reading: Mapping[str, Any], roles: Mapping[str, Any] | None = None, /, **others: Any
) -> str:
    """The settings of one call. `roles` are from `roles_of`."""
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    lists = {key: names_of(table, reading.get(key)) for key in ("ignore", "categorical", "order", "unit")}
    structure = {"independent": bool(reading.get("independent")), "keys": table.index_names}
    tokens = [token for key, state in _TOKEN_STATES.items() for token in _tokens(table, reading.get(key), state)]
    settings = {
        "table": {**lists, **structure, **(roles or {})},
        "reading": {"tokens": tokens, "exact_labels": bool(reading.get("exact_labels"))},
        "seed": reading.get("seed"),
        **others,
    }
    return json.dumps(_plain(settings))


def roles_of(
    table: Table,
    columns: Columns = None,
    within_class: Column = None,
    bounds: Any = None,
    by: Columns = None,
    circular: Angles = None,
    **single: Column,
) -> dict[str, Any]:
    """The columns to work on, the groups, the single columns with a role, those with bounds, and the angles."""
    named = {role: table.name_of(key) for role, key in {**single, "class": within_class}.items() if key is not None}
    chosen = names_of(table, columns)
    if columns is not None and not chosen:
        raise MissingError("columns is empty; name at least one, or leave it out to take all")
    limits = [_bounds(*entry) for entry in by_name(table, "bounds", bounds).items()]
    angles = _angles(table, circular)
    return {"columns": chosen, "by": names_of(table, by), "bounds": limits, "circular": angles, **named}


def filling_settings(table: Table, method: str, keywords: Mapping[str, Any], **others: Any) -> str:
    """The settings of a filling. Each keyword that is not known here is an option of the method."""
    options = dict(keywords)
    for keyword, ours in _SPELLED_OTHERWISE.items():
        if keyword in options:
            raise MissingError(f"there is no keyword {keyword!r}; use {ours}")
    reading = {key: options.pop(key) for key in Reading.__annotations__ if key in options}
    of_roles = ("columns", "within_class", "by", "target", "bounds", "circular")
    roles = roles_of(table, **{key: options.pop(key, None) for key in of_roles})
    roles["no_round"] = not options.pop("round", True)
    roles["indicator"] = bool(options.pop("add_indicator", False))
    plan = by_name(table, "plan", options.pop("plan", None))
    confidence = options.pop("confidence", None)
    options = method_options(table, options)
    return settings_of(
        table, reading, roles, method=method, options=options, plan=plan, confidence=confidence, **others
    )


def method_options(table: Table, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a method, in which a mapping is one from columns."""
    return {key: by_name(table, key, value) if isinstance(value, Mapping) else value for key, value in options.items()}


def names_of(table: Table, columns: Columns) -> list[str]:
    """The names of one column or several."""
    return [table.name_of(key) for key in ([columns] if table.has_label(columns) else listed(columns))]


def declared_names(keywords: Mapping[str, Any]) -> set[str]:
    """The names of the groups, the time and the units: the only levels of an index that a model may rely on."""
    return {str(name) for key in ("by", "order", "unit") for name in listed(keywords.get(key))}


def by_name(table: Table, setting: str, mapping: Mapping[Column, Any] | None) -> dict[str, Any]:
    """A mapping from columns, with their names as keys."""
    if mapping is not None and not isinstance(mapping, Mapping):
        raise MissingError(f"{setting} must be a dict with columns as keys, but is {mapping!r}")
    return {table.name_of(key): value for key, value in (mapping or {}).items()}


def listed(values: Any) -> list[Any]:
    """Nothing, one value or several as a list."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _tokens(table: Table, tokens: Tokens, state: str) -> list[dict[str, Any]]:
    by_column = by_name(table, state, tokens).items() if isinstance(tokens, Mapping) else [(None, tokens)]
    return [
        {"column": name, "text": _text(token), "state": state} for name, some in by_column for token in listed(some)
    ]


def _angles(table: Table, circular: Angles) -> list[dict[str, Any]]:
    is_mapping = isinstance(circular, Mapping)
    periods = by_name(table, "circular", circular) if is_mapping else dict.fromkeys(names_of(table, circular), 360)
    for name, period in periods.items():
        if period is True or not isinstance(period, Real) or not math.isfinite(period):
            raise MissingError(f"the period of {name!r} must be a positive number such as 360, but is {period!r}")
    return [{"column": name, "period": float(period)} for name, period in periods.items()]


def _bounds(name: str, limits: Any) -> dict[str, Any]:
    sides = listed(limits)
    if len(sides) != 2:
        raise MissingError(f"the bounds of {name!r} must be a pair such as (0, 100) or (0, None), but are {limits!r}")
    low, high = (None if side is None or side in (math.inf, -math.inf) else _text(side) for side in sides)
    return {"column": name, "low": low, "high": high}


def _text(value: Any) -> str:
    return label_text(_plain(value))


def _plain(value: Any) -> Any:
    """What JSON has no value for, such as a date or infinity, becomes text."""
    if isinstance(value, np.datetime64):
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple, np.ndarray)):
        return [_plain(inner) for inner in value]
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Decimal) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
