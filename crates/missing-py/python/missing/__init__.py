"""Shows what is missing from a table, fills the gaps, and says how far to trust each fill.

Every call takes a pandas, Polars or PyArrow table or a NumPy array, and one that returns a table
returns the kind that it was given. Start with `profile`, `impute`, or `Imputer` in a pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from missing._native import VERSION, MissingError

if TYPE_CHECKING:
    from missing._classifier import Classifier
    from missing._diagnosis import check, compare, fix, hide, laws, profile
    from missing._filling import impute
    from missing._imputer import Imputer
    from missing._multiple import copies, pool, rubin
    from missing._reports import FillReport, MissingWarning, Report

__version__ = VERSION
__all__ = [
    "Classifier",
    "FillReport",
    "Imputer",
    "MissingError",
    "MissingWarning",
    "Report",
    "check",
    "compare",
    "copies",
    "fix",
    "hide",
    "impute",
    "laws",
    "pool",
    "profile",
    "rubin",
]

# Loaded on first use, so that the command does not wait for NumPy, nor a function for scikit-learn.
_MODULES = {
    "_classifier": ["Classifier"],
    "_diagnosis": ["check", "compare", "fix", "hide", "laws", "profile"],
    "_filling": ["impute"],
    "_imputer": ["Imputer"],
    "_multiple": ["copies", "pool", "rubin"],
    "_reports": ["FillReport", "MissingWarning", "Report"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"missing.{module}"), name))
        raise AttributeError(f"module 'missing' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
