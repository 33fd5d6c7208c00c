"""What our scikit-learn estimators share: how new columns are matched with the fitted ones."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from missing._native import Frame, MissingError
from missing._tables import Table, table_of
from missing._tables.base import default_names


class Estimator(BaseEstimator):
    """Columns are matched by name where both tables have names, and else by position."""

    n_features_in_: int
    _names: list[str]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _training_table(self, data: Any) -> Table:
        table = _rows_by_columns(data)
        for count, what in zip(table.shape, ("sample", "feature"), strict=True):
            if count == 0:
                raise MissingError(f"Found 0 {what}(s) (shape={table.shape}) while a minimum of 1 is required.")
        return table

    def _remember(self, names: list[str], are_feature_names: bool) -> None:
        self._names, self.n_features_in_ = names, len(names)
        if are_feature_names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _remember_loaded(self, columns: list[str | None]) -> None:
        """A model file has no names for the columns that it does not need."""
        numbered = default_names(len(columns))
        if all(name in (None, default) for name, default in zip(columns, numbered, strict=True)):
            self._remember(numbered, are_feature_names=False)
        else:
            self._remember([name for name in columns if name is not None], are_feature_names=True)

    def _new_table(self, data: Any) -> Table:
        check_is_fitted(self)
        return _rows_by_columns(data)

    def _matches_by_name(self, table: Table) -> bool:
        if table.has_text_names and hasattr(self, "feature_names_in_"):
            return True
        return table.labels is not None and set(self._names) <= set(table.names)

    def _frame_of(self, table: Table) -> Frame:
        if self._matches_by_name(table):
            return table.frame()
        if table.shape[1] != self.n_features_in_:
            raise MissingError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table.frame(self._names)


def _rows_by_columns(data: Any) -> Table:
    table = table_of(data)
    if table.is_vector:
        raise MissingError(
            "Expected a 2D table, got a single column. Reshape your data with .reshape(-1, 1) or .to_frame(), "
            "or with .reshape(1, -1) if it is one row."
        )
    return table
