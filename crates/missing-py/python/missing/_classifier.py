"""The scikit-learn classifier for rules and trees."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from missing import _native
from missing._estimator import Estimator
from missing._files import write_whole
from missing._native import MissingError
from missing._reports import Report
from missing._settings import Columns, Reading, Tokens, settings_of
from missing._tables import cells, objects

_CLASS_TYPES: dict[str, Any] = {"integer": int, "number": float, "boolean": lambda text: text.lower() == "true"}


class Classifier(ClassifierMixin, Estimator):
    """Rules or a decision tree, learned with the gaps in place. Labels need no encoding.

    Parameters
    ----------
    method : str
        Rules by `mlem2`, or by `lem2`, which takes numbers for labels; or a tree by `c45`, `cart` or `mia`.
    rules : str or float
        `certain`, `possible`, or the least share of like rows that must be in the class; by default 0.5.
    approximation : str
        `trimmed` (the default), or `concept` or `subset` as they were published.
    partial : str
        Which rules vote if none matches a row completely: the `nearest` (the default) or `all`.
    min_leaf, max_depth, complexity
        Trees: the fewest rows in two branches of a split; the most tests above a leaf; the share of the
        root's errors that each leaf must save.
    ignore, categorical, na, dont_care, concept, exact_labels
        As for `impute`. Without `exact_labels`, `Yes` and `yes` are one class too.

    Attributes
    ----------
    classes_ : array
    report_ : Report
        The rules or the tree, with their counts. A loaded classifier has none.
    n_features_in_, feature_names_in_

    Examples
    --------
    >>> import missing
    >>> rows = [["high", None], ["high", "yes"], ["low", "yes"], ["low", None]]
    >>> missing.Classifier().fit(rows, ["flu", "flu", "well", "well"]).predict([["high", "no"]]).tolist()
    ['flu']
    """

    def __init__(
        self,
        method: str = "mlem2",
        *,
        rules: str | float | None = None,
        approximation: str | None = None,
        partial: str | None = None,
        min_leaf: int | None = None,
        max_depth: int | None = None,
        complexity: float | None = None,
        ignore: Columns = None,
        categorical: Columns = None,
        na: Tokens = None,
        dont_care: Tokens = None,
        concept: Tokens = None,
        exact_labels: bool = False,
    ) -> None:
        self.method = method
        self.rules = rules
        self.approximation = approximation
        self.partial = partial
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.complexity = complexity
        self.ignore = ignore
        self.categorical = categorical
        self.na = na
        self.dont_care = dont_care
        self.concept = concept
        self.exact_labels = exact_labels

    def fit(self, X: Any, y: Any) -> Classifier:
        """Learns the classes `y`, of which none may be missing."""
        table = self._training_table(X)
        labels = _labels_of(y, table.shape[0])
        target = name if isinstance(name := getattr(y, "name", None), str) and name else "class"
        while target in table.names:
            target += "_"
        keywords = self.get_params(deep=False)
        reading = {key: keywords.pop(key) for key in Reading.__annotations__ if key in keywords}
        settings = settings_of(table, reading, **keywords)
        self._model, report = _native.Classifier.fit(table.frame(), target, cells.encode(labels), settings)
        self._remember(table.names, table.has_text_names)
        self.classes_, self.report_ = np.unique(labels), Report(report)
        self._places = _places_in(self.classes_, self._model.classes[1])
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row."""
        frame = self._frame_of(self._new_table(X))
        classes: NDArray[Any] = self.classes_[self._places[cells.rows_of(self._model.predict(frame))]]
        return classes

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the votes or of the leaf, in the order of `classes_`. They are not calibrated."""
        frame = self._frame_of(self._new_table(X))
        own = np.frombuffer(self._model.probabilities(frame), np.float64).reshape(-1, len(self._places))
        shares = np.zeros((len(own), len(self.classes_)))
        shares[:, self._places] = own
        return shares

    def explain(self, X: Any) -> list[str]:
        """For each row, the rules or the tests that gave its class."""
        frame = self._frame_of(self._new_table(X))
        return self._model.explain(frame)

    def to_text(self) -> str:
        """The rules, one a line, or the tree."""
        check_is_fitted(self)
        return self._model.text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `load` and `missing apply` read."""
        check_is_fitted(self)
        write_whole(path, self._model.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Classifier:
        """Reads a model file of `save` or `missing learn --save`. Unlike a pickle, it runs no code."""
        model = _native.Classifier(Path(path).read_bytes())
        classifier = cls(model.method)
        kind, texts = model.classes
        try:
            labels = [_CLASS_TYPES.get(kind, str)(text) for text in texts]
        except ValueError:
            labels = texts
        classifier._model = model
        classifier.classes_, classifier._places = np.unique(labels, return_inverse=True)
        classifier._remember_loaded(model.columns)
        return classifier


def _labels_of(y: Any, rows: int) -> NDArray[Any]:
    if y is None:
        raise MissingError("Classifier requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(np.asarray(y), warn=True)
    if len(labels) != rows:
        raise MissingError(f"X has {rows} rows, but y has {len(labels)}")
    if labels.dtype.kind in "fO" and objects.gaps_in(labels).any():
        raise MissingError("Input y contains NaN; leave out the rows that have no class")
    check_classification_targets(labels)
    return labels


def _places_in(classes: NDArray[Any], texts: list[str]) -> NDArray[np.intp]:
    """Where each of the model's classes stands among the sorted ones. It may have trimmed their spaces."""
    spelled = [objects.label_text(label) for label in classes.tolist()]
    places = {text.strip(): at for at, text in enumerate(spelled)} | {text: at for at, text in enumerate(spelled)}
    return np.array([places[text] for text in texts], np.intp)
