import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, RepeatedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import estimator_checks

import missing
from missing import Classifier, Imputer, MissingWarning

ESTIMATORS = [Imputer(), Imputer("mean", add_indicator=True), Imputer("knn"), Classifier(), Classifier("c45")]


@pytest.mark.filterwarnings("ignore::missing.MissingWarning")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
    ],
)
def test_checks_of_names_and_output(check):
    getattr(estimator_checks, check)("Imputer", Imputer("linear"))


@pytest.mark.parametrize("check", ["check_set_output_transform_pandas", "check_global_output_transform_pandas"])
def test_a_frame_keeps_its_names_after_fitting_on_an_array(check):
    """These checks look for `x0` in the default output, so they stop at this case."""
    with pytest.raises(AssertionError, match="fit.transform/array/df case"):
        getattr(estimator_checks, check)("Imputer", Imputer("linear"))
    imputer, frame = Imputer("mean").fit([[1.5]]), pd.DataFrame({"a": [np.nan]}, ["row"])
    assert imputer.transform(frame).to_dict() == {"a": {"row": 1.5}}
    assert imputer.set_output(transform="pandas").transform(frame).to_dict() == {"x0": {"row": 1.5}}


def test_the_indicator_wins_back_informative_gaps(diabetes):
    """The published figures for the 110 heaviest patients' BMI hidden."""
    bmi, progression = diabetes.bmi.to_numpy(), diabetes.progression.to_numpy()
    hidden = np.where(bmi >= np.sort(bmi)[-110], np.nan, bmi)[:, None]
    folds = RepeatedKFold(n_splits=5, n_repeats=10, random_state=0)
    plain, flagged = (
        cross_val_score(make_pipeline(imputer, LinearRegression()), hidden, progression, cv=folds, scoring="r2")
        for imputer in (Imputer("mean"), Imputer("mean", add_indicator=True))
    )
    assert (round(plain.mean(), 3), round(flagged.mean(), 3), (flagged > plain).sum()) == (0.112, 0.289, 48)


@pytest.mark.parametrize("method", ["mean", "median"])
def test_simple_methods_agree_with_scikit_learn(airquality, method):
    train, test = airquality.to_numpy()[::2], airquality.to_numpy()[1::2]
    expected = SimpleImputer(strategy=method, add_indicator=True).fit(train).transform(test)
    assert_allclose(Imputer(method, add_indicator=True, round=False).fit(train).transform(test), expected, rtol=1e-5)


@pytest.mark.filterwarnings("ignore::missing.MissingWarning")
def test_a_grid_search_over_labels_and_numbers(penguins):
    encode = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")), remainder=OneHotEncoder()
    )
    pipeline = make_pipeline(Imputer("knn", add_indicator=True), encode, LogisticRegression())
    search = GridSearchCV(pipeline, {"imputer__neighbors": [1, 5]}, cv=3, error_score="raise")
    assert search.fit(penguins.drop(columns="species"), penguins.species).best_score_ > 0.95


def test_pickling_and_cloning(penguins):
    imputer = Imputer("linear", bounds={"body_mass_g": (0, None)}).fit(penguins)
    assert_frame_equal(pickle.loads(pickle.dumps(imputer)).transform(penguins), imputer.transform(penguins))
    assert clone(imputer).get_params() == imputer.get_params()
    with pytest.raises(NotFittedError):
        clone(imputer).transform(penguins)


def test_columns_are_matched_by_name_or_else_by_position():
    train = pd.DataFrame({"a": [1.5, None], "b": [10.5, 10.5]})
    imputer = Imputer("mean", add_indicator=True).fit(train)
    assert imputer.get_feature_names_out().tolist() == ["a", "b", "a_missing"]
    swapped = pd.DataFrame({"b": [np.nan], "a": [np.nan]})
    assert imputer.transform(swapped.assign(note="x")).iloc[0].tolist() == [1.5, 10.5, "x", 1]
    assert imputer.transform([[np.nan, np.nan]]).tolist() == [[1.5, 10.5, 1]]
    with pytest.raises(missing.MissingError, match='needs the column "b"'):
        imputer.transform(swapped[["a"]])

    imputer.set_output(transform="pandas")
    for table in (swapped, pl.from_pandas(swapped), pa.Table.from_pandas(swapped)):
        assert imputer.transform(table).to_dict("records") == [{"a": 1.5, "b": 10.5, "a_missing": 1}]
    with pytest.raises(missing.MissingError, match="differ in \\['note'\\]"):
        imputer.transform(swapped.assign(note="x"))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_no_nan_reaches_the_next_step(kind):
    table = kind({"x": [1.5, None, 2.5], "empty": [np.nan] * 3, "case_id": [7, None, 9]})
    imputer = Imputer("mean")
    for fill in (imputer.fit_transform, pickle.loads(pickle.dumps(imputer.fit(table))).transform):
        with pytest.warns(
            MissingWarning, match="(?s)empty: 3 cells set to the placeholder 0.*case_id: 1 cell"
        ) as caught:
            assert np.asarray(fill(table)).tolist() == [[1.5, 0, 7], [2, 0, -1], [2.5, 0, 9]]
        assert caught[0].filename == __file__
    with pytest.warns(MissingWarning, match="empty: 3 gaps left"):
        assert np.isnan(np.asarray(imputer.set_params(placeholders=False).transform(table), float)).sum() == 4
    named = Imputer("mean", columns=["x", "case_id"]).fit_transform(table)
    assert_array_equal(np.asarray(named, float)[:, 2], [7, 8, 9])


@pytest.mark.filterwarnings("ignore::missing.MissingWarning")
@pytest.mark.parametrize("method", ["auto", "linear"])
def test_single_rows_from_many_threads_get_the_fills_of_the_whole(airquality, method):
    imputer = Imputer(method).fit(airquality)
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(lambda row: imputer.transform(airquality[row : row + 1]), airquality.index))
    assert_frame_equal(pd.concat(rows), imputer.transform(airquality), check_exact=True)


def test_the_seed_decides_the_draws(airquality):
    first, again, other = (Imputer("pmm", random_state=seed).fit_transform(airquality) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("method", ["mlem2", "c45", "cart", "mia"])
def test_the_classifier_takes_labels_and_gaps(penguins, method):
    penguins = penguins.sample(frac=1, random_state=0)
    features, species = penguins.drop(columns="species"), penguins.species
    classifier = Classifier(method).fit(features[::2], species[::2])
    assert classifier.classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    assert classifier.score(features[1::2], species[1::2]) > 0.9
    assert_allclose(classifier.predict_proba(features).sum(axis=1), 1)
    assert len(classifier.explain(features[:3])) == 3
    assert "bill_length_mm" in classifier.to_text()
    assert "bill_length_mm" in classifier.report_._repr_html_()
    assert classifier.report_.target == "species"


@pytest.mark.parametrize("classes", [[True, False], [7, -1], [2.0, 1.0], ["b", " a"]])
def test_classes_come_back_as_they_were_given(classes):
    rows, labels = [["x"], ["y"]] * 3, classes * 3
    assert Classifier().fit(rows, labels).predict(rows).tolist() == labels


def test_classes_that_differ_in_case_are_one_unless_labels_are_exact():
    rows, labels = [["x"], ["y"], ["z"]] * 3, ["Yes", "yes", "no"] * 3
    assert Classifier().fit(rows, labels).predict(rows[:3]).tolist() == ["Yes", "Yes", "no"]
    assert Classifier(exact_labels=True).fit(rows, labels).predict(rows).tolist() == labels


@pytest.mark.parametrize("columns", [["c", "row_id", "a"], ["a", "c"], ["more", "c", "a", "row_id"]])
def test_the_names_out_are_those_of_the_result(columns):
    table = pd.DataFrame({"row_id": [1, 2, 3], "a": [1.5, np.nan, 2.5], "c": [10.5, 20.5, 30.5], "more": "x"})
    fitted = ["row_id", "a", "c"]
    imputer = missing.Imputer("mean", add_indicator=True).fit(table[fitted])
    filled = imputer.transform(table[columns])
    assert (
        list(filled) == list(imputer.get_feature_names_out()) == [it for it in table if it in columns] + ["a_missing"]
    )
    assert filled.a.tolist() == [1.5, 2.0, 2.5]
    assert list(imputer.transform(table[fitted])) == list(imputer.get_feature_names_out()) == [*fitted, "a_missing"]


def test_a_class_may_be_spelled_like_a_gap():
    rows, classes = [[1], [1], [2], [2], [-1]], [-1, -1, 1, 1, 1]
    classifier = missing.Classifier(na=[-1]).fit(rows, classes)
    assert classifier.predict([[1], [2]]).tolist() == [-1, 1]
    assert classifier.to_text() == missing.Classifier().fit([*rows[:4], [None]], classes).to_text()
