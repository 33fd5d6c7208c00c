"""The functions, and their agreement with the command line."""

import json
import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import missing
from missing import MissingError, MissingWarning


@pytest.mark.parametrize("method", ["auto", "knn", "pmm"])
def test_fills_and_models_are_those_of_the_command(penguins, command, root, tmp_path, method):
    source = root / "fixtures/penguins.csv"
    command("impute", source, "-o", "filled.csv", "-m", method, "--seed", 3, "--save", "command.model")
    filled, _ = missing.impute(penguins, method, seed=3, return_report=True)
    assert_frame_equal(filled, pd.read_csv(tmp_path / "filled.csv"), check_dtype=False)

    imputer = missing.Imputer(method, random_state=3).fit(penguins)
    with pytest.warns(MissingWarning, match="holds values of training rows"):
        imputer.save(tmp_path / "python.model")
    command("apply", "python.model", source, "-o", "applied.csv")
    loaded = missing.Imputer.load(tmp_path / "command.model")
    assert loaded.report(penguins).cells == imputer.report(penguins).cells
    applied = pd.read_csv(tmp_path / "applied.csv")
    assert all(applied[cell["column"]][cell["row"]] == cell["value"] for cell in loaded.report(penguins).cells)


def test_a_loaded_model_needs_only_the_columns_that_it_uses(tmp_path):
    array = np.array([[1.0, 1.5], [2.0, 2.5]])
    missing.Imputer("mean", ignore=0).fit(array).save(tmp_path / "array.model")
    assert missing.Imputer.load(tmp_path / "array.model").transform([[5, np.nan]]).tolist() == [[5, 2]]
    frame = pd.DataFrame(array, columns=["id", "x"])
    missing.Imputer("mean").fit(frame).save(tmp_path / "frame.model")
    loaded = missing.Imputer.load(tmp_path / "frame.model")
    assert loaded.transform(pd.DataFrame({"x": [np.nan]})).x.tolist() == [2]
    assert loaded.transform(frame).equals(frame)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["array.model", "frame.model"]


def test_classifiers_share_the_model_file(penguins, command, root, tmp_path):
    source = root / "fixtures/penguins.csv"
    classifier = missing.Classifier().fit(penguins.drop(columns="species"), penguins.species)
    classifier.save(tmp_path / "python.model")
    command("apply", "python.model", source, "-o", "classes.csv")
    command("learn", source, "--target", "species", "--save", "command.model")
    loaded = missing.Classifier.load(tmp_path / "command.model")
    assert loaded.to_text() == classifier.to_text()
    assert loaded.predict(penguins).tolist() == pd.read_csv(tmp_path / "classes.csv").species_predicted.tolist()
    with pytest.raises(MissingError, match="classifies rows"):
        missing.Imputer.load(tmp_path / "python.model")


def test_the_report_of_a_filling(airquality):
    filled, report = missing.impute(airquality, "linear", return_report=True)
    assert (report.gaps, report["filled"], report.left, len(report.cells)) == (44, 44, 0, 44)
    for cell in pickle.loads(pickle.dumps(report)).cells:
        assert np.isnan(airquality[cell["column"]][cell["row"]])
        assert filled[cell["column"]][cell["row"]] == cell["value"]
        assert cell["low"] is None or cell["low"] <= cell["value"] <= cell["high"]
    assert ["Ozone", "37", "37", "linear"] in [line.split()[:4] for line in repr(report).splitlines()]


def test_roles_plans_bounds_and_tokens():
    table = pd.DataFrame({"shop": list("aaabbb"), "x": [1, 3, -9, 10, 30, None], "y": [1, 1, 7, None, -9, 3]})
    assert missing.impute(table, "mean", by="shop", na={"x": -9}).x.tolist() == [1, 3, 2, 10, 30, 20]
    planned = missing.impute(table, "mean", na=[-9], plan={"y": "median"}, bounds={1: (None, 5)})
    assert (planned.x[2], planned.y[3]) == (5, 2)
    assert missing.impute(table, "mean", dont_care=-9, categorical="y").y.tolist() == [1, 1, 7, 1, -9, 3]
    assert missing.impute(table, "mean", target="y").y.isna().sum() == 1
    days = pd.Series(pd.to_datetime(["2031-03-01", None]))
    assert missing.impute(days, "constant", value=date(2031, 3, 9))[1] == pd.Timestamp("2031-03-09")


def test_a_gap_that_stays_open_is_warned_of():
    with pytest.warns(MissingWarning, match="order_id: 1 gap left: the column is an identifier"):
        assert missing.impute(pd.DataFrame({"order_id": [1, None, 3]})).order_id.isna().sum() == 1


def test_numbers_and_dates_that_are_stored_as_text_are_warned_of():
    texts = pd.DataFrame({"x": [f"{n}.5" for n in range(12)] * 2, "day": [f"2031-03-{n}" for n in range(10, 22)] * 2})
    with pytest.warns(MissingWarning, match="x: its numbers are stored as text.*\nday: its dates are"):
        missing.impute(texts, "mode")
    assert missing.impute(texts, "mode", categorical=["x", "day"]).equals(texts)


def test_profile(penguins, tmp_path):
    report = missing.profile(penguins.rename(columns={"sex": "<b>sex"}), target="species")
    assert (report.rows, report.gaps, report.complete_rows) == (344, 19, 333)
    assert "<svg" in report._repr_html_()
    assert "<b>sex" not in report._repr_html_()
    assert ["<b>sex", "11"] in [
        [word for word in line.split() if word != "category"][:2] for line in str(report).split("\n")
    ]
    report.save(tmp_path / "gaps.html")
    assert (tmp_path / "gaps.html").read_text(encoding="utf-8") == report.to_html()
    with pytest.raises(AttributeError, match="it has rows, gaps"):
        _ = report.gap


def test_hide_and_compare(diabetes):
    hidden = missing.hide(diabetes, count=110, mechanism="top", columns="bmi")
    assert hidden.bmi.isna().equals(diabetes.bmi >= 29.4)
    assert missing.hide(diabetes, 0.5, target="age").isna().sum().tolist() == [0] + [221] * 10
    report = missing.compare(hidden, ["linear"], target="progression", repeats=2)
    assert {rank["method"] for rank in report.ranking} == {"linear", "mean"}
    assert report.validation["target"] == "progression"


def test_pool_agrees_with_the_command(airquality, command, root):
    printed = command("pool", root / "fixtures/airquality.csv", "-f", "Ozone ~ Wind", "--shift", "Ozone=5", "--json")
    assert missing.pool(airquality, "Ozone ~ Wind", shift={"Ozone": 5}).terms == json.loads(printed)["terms"]


def test_pool_takes_groups_a_plan_and_bounds(airquality, command, root, tmp_path):
    (tmp_path / "plan.toml").write_text("[columns]\nOzone = 'norm'")
    flags = ["--by", "Month", "--bounds", "Ozone=0..", "--plan", tmp_path / "plan.toml", "--json"]
    printed = json.loads(command("pool", root / "fixtures/airquality.csv", "-f", "Ozone ~ Wind", *flags))["terms"]
    keywords = {"by": "Month", "bounds": {"Ozone": (0, None)}, "plan": {"Ozone": "norm"}}
    assert missing.pool(airquality, "Ozone ~ Wind", **keywords).terms == printed
    for left_out in keywords:
        assert missing.pool(airquality, "Ozone ~ Wind", **{**keywords, left_out: None}).terms != printed


@pytest.mark.filterwarnings("ignore::missing.MissingWarning")
def test_copies_and_rubins_rules(airquality):
    copies = missing.copies(airquality, 3)
    assert len({copy.Ozone.sum() for copy in copies}) == 3
    assert all(copy.mask(airquality.isna()).equals(airquality) and copy.notna().all(axis=None) for copy in copies)
    pooled = missing.rubin([1, 2, 3], np.array([0.5, 0.5, 0.5]))
    assert (pooled["estimate"], pooled["std_error"] ** 2) == pytest.approx((2, 0.5 + (1 + 1 / 3) * 1))


def test_laws_check_and_fix():
    random = np.random.default_rng(0)
    sales = pd.DataFrame({"price": random.integers(5, 90, 200), "units": random.integers(1, 40, 200)})
    sales["total"] = sales.price * sales.units
    assert any(law["exact"] for law in missing.laws(sales, columns="total").laws)
    slipped = sales.copy()
    slipped.loc[17, "total"] += 10_007
    suspects = missing.check(slipped).suspects
    assert [(suspect["row"], suspect["column"]) for suspect in suspects] == [(17, "total")]
    assert_frame_equal(missing.fix(slipped, suspects), sales)
    assert missing.fix(slipped, [{**suspects[0], "suggested": None}]).total.isna().sum() == 1
    with pytest.raises(MissingError, match="total"):
        missing.fix(sales, suspects)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"method": "forrest"}, 'did you mean "forest"'),
        ({"method": "mean", "neighbors": 3}, "belongs to knn"),
        ({"method": "knn", "neighbors": 0}, "at least 1"),
        ({"columns": "sexx"}, 'did you mean "sex"'),
        ({"columns": []}, "columns is empty"),
        ({"ignore": 99}, "no column 99"),
        ({"bounds": {"year": 5}}, "must be a pair"),
        ({"plan": ["median"]}, "plan must be a dict"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"confidence": 90}, "between 0 and 1"),
        ({"confidence": float("nan")}, "confidence must be a number"),
    ],
)
def test_a_bad_setting_is_named(penguins, keywords, message):
    with pytest.raises(MissingError, match=message):
        missing.impute(penguins, **keywords)


def test_a_bad_table_or_model_is_named(penguins, tmp_path):
    import polars as pl

    with pytest.raises(ValueError, match='both named "sex"'):
        missing.impute(penguins[["sex", "sex"]])
    with pytest.raises(ValueError, match="rows by columns"):
        missing.impute(np.zeros((2, 2, 2)))
    for table, message in [("a.csv", "file name"), (None, "NoneType"), (pl.LazyFrame({"x": [1]}), "collect")]:
        with pytest.raises(TypeError, match=message):
            missing.profile(table)
    with pytest.raises(TypeError, match="'targt'"):
        missing.profile(penguins, targt="sex")
    (tmp_path / "cut.model").write_bytes(b"\x89MISSNG\n")
    with pytest.raises(MissingError, match="cut short"):
        missing.Imputer.load(tmp_path / "cut.model")
    assert pickle.loads(pickle.dumps(MissingError("from a worker"))).args == ("from a worker",)


@pytest.mark.parametrize(("keyword", "ours"), [("indicator", "add_indicator"), ("no_round", "round=False")])
def test_a_keyword_of_the_command_line_is_answered_with_ours(keyword, ours):
    with pytest.raises(missing.MissingError, match=ours):
        missing.impute(np.array([1.0, np.nan]), "mean", **{keyword: True})


def outages():
    rng = np.random.default_rng(0)
    level = pd.Series(rng.normal(size=1440)).ewm(alpha=0.05).mean()
    lost = np.repeat(rng.random(60) < 0.2, 24)
    return level.mask(lost).to_frame("level").set_axis(pd.date_range("2031-01-01", periods=1440, freq="h"))


def test_a_dated_or_named_index_counts_as_a_column_and_stays():
    table = outages()
    filled, report = missing.impute(table, return_report=True)
    assert (report.structure["time"], report.structure["step"]) == ("index", 3600)
    assert filled.index.equals(table.index) and list(filled.columns) == ["level"]
    assert (
        filled["level"].tolist()
        == missing.impute(table.assign(time=table.index).reset_index(drop=True))["level"].tolist()
    )
    assert missing.profile(table, independent=True).structure is None

    panel = pd.concat({"a": table, "b": table + 5}, names=["sensor", "time"])
    assert missing.profile(panel).structure["unit"] == ["sensor"]
    carried = missing.impute(panel, "forward", order="time", unit="sensor", return_report=True)[0]
    pd.testing.assert_frame_equal(carried, panel.groupby("sensor").ffill())
    with pytest.raises(MissingError, match="the index never changes"):
        missing.hide(panel, columns="sensor")


def test_an_imputer_needs_the_index_only_if_it_was_named():
    table = outages().rename_axis("time")
    assert not np.isnan(missing.Imputer("mean").fit(table).transform(table.to_numpy())).any()
    imputer = missing.Imputer(order="time").fit(table)
    assert imputer.transform(table).shape == table.shape
    with pytest.raises(MissingError, match="time"):
        imputer.transform(table.reset_index(drop=True))


def test_the_report_of_an_imputer_shows_drift(penguins):
    shuffled = penguins.sample(frac=1, random_state=0)
    imputer, later = missing.Imputer("linear").fit(shuffled.iloc[:200]), shuffled.iloc[200:]
    assert not imputer.report(later).drift
    assert imputer.report(later.assign(body_mass_g=later["body_mass_g"] / 1000)).drift
