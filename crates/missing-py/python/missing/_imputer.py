"""The scikit-learn transformer."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from missing import _cluster, _native
from missing._estimator import Estimator
from missing._files import write_whole
from missing._filling import Data
from missing._native import MissingError
from missing._reports import FillReport, warn
from missing._settings import Angles, Column, Columns, Tokens, declared_names, filling_settings
from missing._tables import Table, library_of, table_of
from missing._tables.base import default_names


class Imputer(TransformerMixin, Estimator):
    """Learns to fill gaps from one table, and fills any later one with the same columns.

    It takes pandas, Polars, PyArrow, NumPy, Spark and Dask, with numbers, labels and dates, and returns
    the kind that it was given. It never looks at `y`.

    Parameters
    ----------
    method : str
        Any method of `impute`.
    add_indicator : bool
        Add a 0/1 column `NAME_missing` for each column that had gaps in training.
    value, neighbors, iterations, donors, max_gap
        Options of single methods; `None` leaves the method's default.
    options : dict
        Any other options of the method, such as `{"anyway": True}` for `reduction`.
    placeholders : bool
        The next step of a pipeline would refuse NaN, so the gaps of a numeric column that had no value
        in training become 0, and those of a numeric identifier -1, with a warning. `False` leaves them.
    sample_rows : int
        Spark and Dask: about how many rows to fit on.
    random_state : int, RandomState or None
        The seed. `None` is 0, so that results repeat.
    by, order, unit, independent
        As for `impute`. New rows may have another index, so a level of it counts only where one of these names it.
        Only with `order` or `unit` does `auto` fill along time; a fill then depends on the other rows of its unit.
    columns, within_class, plan, bounds, circular, round, confidence, ignore, categorical, na, dont_care, exact_labels
        As for `impute`. Only training rows use `within_class`.

    Attributes
    ----------
    n_features_in_ : int
    feature_names_in_ : array of str
        Only if the training table had names.

    Examples
    --------
    >>> import missing, numpy as np
    >>> imputer = missing.Imputer("mean", add_indicator=True).fit([[1.5], [np.nan], [2.5]])
    >>> imputer.transform([[np.nan], [7.0]]).tolist()
    [[2.0, 1.0], [7.0, 0.0]]
    """

    #: The columns of the last result, if they were not the fitted ones.
    _names_out: list[str] | None = None

    def __init__(
        self,
        method: str = "auto",
        *,
        add_indicator: bool = False,
        value: Any = None,
        neighbors: int | None = None,
        iterations: int | None = None,
        donors: int | None = None,
        max_gap: int | None = None,
        options: Mapping[str, Any] | None = None,
        columns: Columns = None,
        by: Columns = None,
        within_class: Column = None,
        order: Columns = None,
        unit: Columns = None,
        independent: bool = False,
        plan: Mapping[Column, Any] | None = None,
        bounds: Mapping[Column, tuple[Any, Any]] | None = None,
        circular: Angles = None,
        round: bool = True,
        confidence: float = 0.9,
        ignore: Columns = None,
        categorical: Columns = None,
        na: Tokens = None,
        dont_care: Tokens = None,
        exact_labels: bool = False,
        placeholders: bool = True,
        sample_rows: int = _cluster.DEFAULT_SAMPLE_ROWS,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.method = method
        self.add_indicator = add_indicator
        self.value = value
        self.neighbors = neighbors
        self.iterations = iterations
        self.donors = donors
        self.max_gap = max_gap
        self.options = options
        self.columns = columns
        self.by = by
        self.within_class = within_class
        self.order = order
        self.unit = unit
        self.independent = independent
        self.plan = plan
        self.bounds = bounds
        self.circular = circular
        self.round = round
        self.confidence = confidence
        self.ignore = ignore
        self.categorical = categorical
        self.na = na
        self.dont_care = dont_care
        self.exact_labels = exact_labels
        self.placeholders = placeholders
        self.sample_rows = sample_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Imputer:
        """Learns to fill every column, also those that have no gap here."""
        self._fit(X, fill=False)
        return self

    def fit_transform(self, X: Data, y: Any = None) -> Data:
        """Fits, and fills the training table as `impute` does."""
        table, filling = self._fit(X, fill=not _cluster.is_distributed(X))
        return self.transform(X) if filling is None else self._result(table, filling)

    def transform(self, X: Data) -> Data:
        """Fills new rows. Named columns may come in any order, and leave in the fitted one, with further ones last."""
        if _cluster.is_distributed(X):
            check_is_fitted(self)
            spread: Any = X
            names = [str(label) for label in spread.columns]
            ordered = [names[position] for position in self._arrange(names)]
            spread = spread if ordered == names else _cluster.select(spread, ordered)
            lazy: Data = _cluster.fill_lazily(spread, self._model, bool(self.placeholders))
            return lazy
        table = self._new_table(X)
        positions = self._arrange(table.names if self._matches_by_name(table) else self._names)
        if positions != sorted(positions):
            table = table_of(table.select(positions))
        filled: Data = self._result(table, self._fill(table))
        return filled

    def report(self, X: Any) -> FillReport:
        """What `transform` does to these rows, with the corridor of each fill in `cells`.

        Their known cells are scored beside the figure `at_fit`, and `drift` says if they are unlike the fitted rows.
        """
        frame = self._frame_of(self._new_table(X).with_index(self._model.columns))
        return FillReport(self._model.fill_and_score(frame, bool(self.placeholders)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The columns that `transform` gives: the fitted ones, then the indicators.

        If the last table lacked columns that the model does not need, or had further ones, so do these names.
        """
        check_is_fitted(self)
        fitted = getattr(self, "feature_names_in_", None)
        own = default_names(self.n_features_in_) if fitted is None else list(fitted)
        names = own if input_features is None else list(input_features)
        if fitted is not None and names != own:
            raise MissingError("input_features is not equal to feature_names_in_")
        if len(names) != len(own):
            raise MissingError(f"input_features should have length equal to number of features ({len(own)})")
        renamed = dict(zip(self._names, names, strict=True))
        columns = [renamed.get(name, name) for name in self._names_out or self._names]
        return np.array(columns + [f"{renamed[name]}_missing" for name in self._model.indicators], object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `load` and `missing apply` read. It warns if that holds training rows."""
        check_is_fitted(self)
        write_whole(path, self._model.to_bytes())
        warn([note] if (note := self._model.saving_note) else [])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Imputer:
        """Reads a model file of `save` or `missing impute --save`. Unlike a pickle, it runs no code.

        The file holds the model and not the parameters, so fitting again starts from the defaults.
        """
        model = _native.Imputer(Path(path).read_bytes(), [])
        imputer = cls(add_indicator=bool(model.indicators))
        imputer._model = model
        imputer._remember_loaded(model.columns)
        return imputer

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _fit(self, data: Any, fill: bool) -> tuple[Table, _native.Filling | None]:
        keywords = self.get_params(deep=False)
        method, placeholders = keywords.pop("method"), bool(keywords.pop("placeholders"))
        sample_rows, seed = keywords.pop("sample_rows"), _seed_of(keywords.pop("random_state"))
        keywords |= {"seed": seed, **(keywords.pop("options") or {})}
        table = self._training_table(
            _cluster.sample_of(data, sample_rows, seed, method, keywords) if _cluster.is_distributed(data) else data
        )
        table = table.with_index(declared_names(keywords))
        settings = filling_settings(table, method, keywords, placeholders=placeholders)
        self._model, filling = _native.Imputer.fit(table.frame(), settings, fill)
        self._remember(table.names, table.has_text_names)
        self._names_out = None
        return table, filling

    def _fill(self, table: Table) -> _native.Filling:
        frame = self._frame_of(table.with_index(self._model.columns))
        return self._model.fill(frame, bool(self.placeholders), partition=False)

    def _result(self, table: Table, filling: _native.Filling) -> Any:
        warn(filling.warnings())
        filled = table.changed(filling.changes)
        # scikit-learn cannot make a pandas table from one of Polars or PyArrow.
        is_foreign = library_of(filled) in ("polars", "pyarrow") and self._container() == "pandas"
        return filled.to_pandas() if is_foreign else filled

    def _container(self) -> str:
        """The kind of table that `set_output` asks for."""
        own = getattr(self, "_sklearn_output_config", {})
        return str(own.get("transform") or get_config()["transform_output"])

    def _arrange(self, names: list[str]) -> list[int]:
        """The positions of these columns in the order in which they leave, which `get_feature_names_out` follows."""
        # A loaded model has places without a name, for the columns that it does not need.
        fitted: Sequence[str | None] = max(self._names, self._model.columns, key=len)
        unnamed = (at for at, name in enumerate(fitted) if name is None)
        named = {name: at for at, name in enumerate(fitted) if name is not None}
        places = {name.strip().lower(): at for name, at in named.items()} | named
        found = [places.get(name, places.get(name.strip().lower())) for name in names]
        ranks = [next(unnamed, len(fitted)) if place is None else place for place in found]
        positions = sorted(range(len(names)), key=ranks.__getitem__)
        ordered = [names[position] for position in positions]
        # scikit-learn then names the columns by position, perhaps in another thread.
        if self._container() != "default" and (odd := set(names) ^ set(self._names)):
            raise MissingError(f"after set_output the columns must be the fitted ones, but differ in {sorted(odd)}")
        self._names_out = None if ordered == self._names else ordered
        return positions


def _seed_of(random_state: Any) -> int:
    if isinstance(random_state, (int, np.integer)) or random_state is None:
        return int(random_state or 0)
    return int(check_random_state(random_state).randint(2**31 - 1))
