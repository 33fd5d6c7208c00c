"""Reports, and the warnings that stand in for them."""

import json
import os
import sys
import warnings
from functools import cached_property
from typing import Any

from missing import _native
from missing._files import write_whole

_MOST_WARNED = 10


class MissingWarning(UserWarning):
    """Gaps were left open or filled in a simpler way than was asked, or a result is easy to misuse."""


class Report:
    """The findings of one call: a page in a notebook, text in a terminal, and plain data.

    Its fields are those of the command line's `--json`, as attributes or keys: `report.terms` or
    `report["terms"]`. A field that lists things is a list of dicts, which `pandas.DataFrame` takes.
    """

    def __init__(self, native: _native.Report) -> None:
        self._json, self._text = native.json, native.text
        self._document, self._fragment = native.document, native.fragment

    def to_dict(self) -> dict[str, Any]:
        """All fields, in a dict of their own."""
        fields: dict[str, Any] = json.loads(self._json)
        return fields

    def to_html(self) -> str:
        """The report as one page that loads nothing."""
        return self._document

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page of `to_html` to a file."""
        write_whole(path, self._document.encode())

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(f"the report has no {name!r}; it has {', '.join(self._fields)}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._fragment


class FillReport(Report):
    """What was filled and how well: `rows`, `gaps`, `filled`, `left`, `structure`, `drift`, `columns`,
    `notes` and `cells`, and `inserted_rows` if those were asked for."""

    def __init__(self, filling: _native.Filling) -> None:
        super().__init__(filling.report())
        self._filling = filling

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        """Each fill: `row` (a position, from 0), `column`, `value`, `low`, `high`, `confidence`, `method`, `note`."""
        cells: list[dict[str, Any]] = json.loads(self._filling.cells())
        return cells

    def __getitem__(self, name: str) -> Any:
        return self.cells if name == "cells" else super().__getitem__(name)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "cells": self.cells, "_filling": None}


def warn(notes: list[str]) -> None:
    """Issues one warning for all notes, at the user's own line."""
    if not notes:
        return
    more = [f"and {len(notes) - _MOST_WARNED} more; the report lists all"] if len(notes) > _MOST_WARNED else []
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("missing", "sklearn"):
        level, frame = level + 1, frame.f_back
    warnings.warn("\n".join(notes[:_MOST_WARNED] + more), MissingWarning, stacklevel=level)
