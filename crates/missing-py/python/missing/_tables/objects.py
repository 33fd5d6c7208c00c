"""Columns of Python objects: what they hold, and new cells of the same sort."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import MAX_PREC, Context, Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALL_DIGITS = Context(MAX_PREC)
_BOOLEANS = (bool, np.bool_)
_UNUSABLE = (list, dict, set, bytes, bytearray, complex, np.ndarray)
# The last two are pandas' own, which must not be imported for this.
_GAP_TYPES = ("NoneType", "NAType", "NaTType")
_NAN_TYPES = (float, np.floating, Decimal, np.datetime64, np.timedelta64)


def array_of(values: Sequence[Any]) -> NDArray[Any]:
    """One object for each value, even where the values are sequences."""
    return np.fromiter(values, object, len(values))


def gaps_in(column: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells are `None`, NaN, NaT or NA."""
    cells = column.tolist()
    sorts = set(map(type, cells))
    always = {sort for sort in sorts if sort.__name__ in _GAP_TYPES}
    maybe = {sort for sort in sorts if issubclass(sort, _NAN_TYPES)}
    found = (type(cell) in always or (type(cell) in maybe and cell != cell) for cell in cells)
    return np.fromiter(found, np.bool_, len(cells))


def label_text(label: Any) -> str:
    """A label as Rust spells it, so that a model suits every kind of table."""
    if isinstance(label, str):
        # A lone surrogate, as from a badly decoded file, is no UTF-8.
        return str.encode(label, errors="backslashreplace").decode()
    if isinstance(label, _BOOLEANS):
        return "true" if label else "false"
    if isinstance(label, (float, np.floating)) and label.is_integer():
        return str(int(label))
    return str(label)


def coded(labels: list[Any]) -> tuple[NDArray[np.int64], list[str]]:
    """The position of each label among their distinct texts, and those texts."""
    codes: dict[str, int] = {}
    texts = (label if type(label) is str else label_text(label) for label in labels)
    positions = np.array([codes.setdefault(text, len(codes)) for text in texts], np.int64)
    return positions, [label_text(text) for text in codes]


def typed(known: list[Any]) -> tuple[str, NDArray[Any]] | None:
    """The kind of some objects, and eight bytes for each; `None` if they are labels."""
    sorts = set(map(type, known))

    def all_are(*wanted: type) -> bool:
        return all(issubclass(sort, wanted) for sort in sorts)

    if not sorts:
        return "empty", np.zeros(0, np.int64)
    if any(issubclass(sort, _UNUSABLE) for sort in sorts):
        return "other", np.zeros(len(known), np.int64)
    if all_are(*_BOOLEANS):
        return "bool", np.array(known, np.int64)
    if all_are(timedelta, np.timedelta64):
        return "timedelta64[us]", np.array(known, "timedelta64[us]")
    if all_are(Integral):
        if max(map(abs, map(int, known))) < 2**63:
            return "int", np.array(known, np.int64)
    elif all_are(Real, Decimal):
        return "float", np.array(known, np.float64)
    if all_are(datetime, np.datetime64):
        return "datetime64[us]", np.array([_in_utc(moment) for moment in known], "datetime64[us]")
    if sorts == {date}:
        return "date", np.array(known, "datetime64[D]")
    if sorts == {time}:
        return "time", np.array([_ticks_of(clock) for clock in known], np.int64)
    return None


def like(column: NDArray[Any], values: NDArray[Any], gaps: NDArray[np.bool_]) -> NDArray[Any]:
    """New cells as objects of the sort that the column holds."""
    known = column[~gaps_in(column)].tolist()
    sample = known[0] if known else ""
    cells = values.tolist()
    if values.dtype == object:
        codes, texts = coded(known)
        first = dict(zip(texts, np.unique(codes, return_index=True)[1], strict=True))
        cells = [known[first[cell]] if cell in first else cell for cell in cells]
    elif isinstance(sample, Decimal):
        exponents = (cell.as_tuple().exponent for cell in known if isinstance(cell, Decimal))
        step = Decimal(1).scaleb(min((it for it in exponents if isinstance(it, int)), default=0))
        cells = [Decimal(label_text(cell)).quantize(step, context=_ALL_DIGITS) for cell in cells]
    elif isinstance(sample, datetime) and sample.tzinfo is not None:
        cells = [cell.replace(tzinfo=timezone.utc).astimezone(sample.tzinfo) for cell in cells]
    result = array_of(cells)
    result[gaps] = None
    return result


def time_of(ticks: int) -> time:
    """The time of day at so many nanoseconds."""
    return (datetime.min + timedelta(microseconds=ticks // 1000)).time()


def _ticks_of(clock: time) -> int:
    return ((clock.hour * 3600 + clock.minute * 60 + clock.second) * 10**6 + clock.microsecond) * 1000


def _in_utc(moment: Any) -> Any:
    is_aware = getattr(moment, "tzinfo", None) is not None
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if is_aware else moment
