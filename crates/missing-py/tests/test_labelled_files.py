"""pyreadstat and pandas write Stata and SPSS files, the command fills them, and they read them again."""

import gzip
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

pytestmark = pytest.mark.usefixtures("scratch")

LABELS = {"region": "Where do you live?", "income": "Income in €", "note": "Remarks"}
REGIONS = {1: "North", 2: "Süd", 7: "West"}
KEPT = ("column_names_to_labels", "variable_value_labels", "original_variable_types", "readstat_variable_types")


def survey(refused):
    return pd.DataFrame(
        {
            "region": [1, 7, 7, refused, np.nan],
            "income": [10.5, refused, 20.5, 30.5, 40.5],
            "day": [date(1931, 1, 1), None, date(1931, 1, 3), date(1931, 1, 5), date(1931, 1, 7)],
            "note": ["ü" * 300, "", "ü" * 300, "b", "c"],
        }
    )


def filled_survey():
    # The mean of the codes 1, 7 and 7 would be 5, which is no region.
    filled = survey(np.nan).astype({"region": float}).fillna({"region": 7, "income": 25.5, "day": date(1931, 1, 4)})
    return filled.replace({"note": {"": "ü" * 300}})


def write_sav(name, **settings):
    labels = {"region": REGIONS | {99: "Refused"}, "income": {99: "Refused"}}
    gaps = {"region": [99], "income": [{"lo": 90, "hi": 99}]}
    pyreadstat.write_sav(
        survey(99), name, "Wave 1", LABELS, variable_value_labels=labels, missing_ranges=gaps, **settings
    )


def write_dta(name):
    labels = {"region": REGIONS | {"a": "Refused"}}
    gaps = {"region": ["a"], "income": ["a"]}
    pyreadstat.write_dta(survey("a"), name, "Wave 1", LABELS, variable_value_labels=labels, missing_user_values=gaps)


def read(name):
    return (pyreadstat.read_dta if name.endswith("dta") else pyreadstat.read_sav)(name, user_missing=True)


@pytest.mark.parametrize(
    ("name", "packing"), [("a.sav", {}), ("a.sav", {"row_compress": True}), ("a.zsav", {"compress": True})]
)
def test_spss_keeps_its_dictionary(command, name, packing):
    write_sav(name, note="Weights are to come", variable_measure={"region": "nominal"}, **packing)
    _, before = read(name)
    command("impute", name, "-m", "mean", "-o", name)
    cells, after = read(name)
    assert_frame_equal(cells, filled_survey())
    for fact in (*KEPT, "missing_ranges", "notes", "file_label", "variable_measure", "creation_time"):
        assert getattr(after, fact) == getattr(before, fact)


def test_stata_keeps_its_labels(command):
    write_dta("in.dta")
    command("impute", "in.dta", "-m", "mean", "-o", "out.dta")
    (_, before), (cells, after) = read("in.dta"), read("out.dta")
    assert_frame_equal(cells, filled_survey(), check_dtype=False)
    for fact in (*KEPT, "file_label", "creation_time"):
        assert getattr(after, fact) == getattr(before, fact)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_a_stata_type_grows_only_for_a_fill_that_needs_it(command, version):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, 2, None], "Int8"),
            "x": np.float32([0.1, 0.1, np.nan]),
            "s": ["é", "é", ""],
            "essay": ["a", "", "a"],
        }
    )
    frame.to_stata("in.dta", write_index=False, version=version, convert_strl=["essay"] if version > 114 else None)
    command("impute", "in.dta", "-m", "mean", "-o", "out.dta")
    expected = pd.DataFrame({"n": np.int8([1, 2, 2]), "x": np.float32([0.1] * 3), "s": "é", "essay": "a"})
    assert_frame_equal(pd.read_stata("out.dta"), expected)
    command("impute", "in.dta", "-m", "mean", "--no-round", "-o", "out.dta")
    assert_frame_equal(pd.read_stata("out.dta"), expected.assign(n=[1, 2, 1.5]))


def test_a_code_that_does_not_apply_stays_and_changes_its_form_with_the_format(command):
    write_sav("in.sav")
    command("impute", "in.sav", "-m", "mean", "--dont-care", "Refused", "-o", "out.sav")
    assert read("out.sav")[0].region.tolist() == [1, 7, 7, 99, 7]
    command("impute", "in.sav", "-m", "mean", "--dont-care", "99", "-o", "out.dta")
    cells, facts = read("out.dta")
    assert (cells.region.tolist(), facts.variable_value_labels["region"]) == (
        [1, 7, 7, "a", 7],
        REGIONS | {"a": "Refused"},
    )
    command("impute", "out.dta", "-m", "mean", "--dont-care", ".a", "-o", "back.sav")
    cells, facts = read("back.sav")
    assert facts.variable_value_labels["region"][cells.region[3]] == "Refused"
    assert_frame_equal(pyreadstat.read_sav("back.sav")[0][["day", "note"]], filled_survey()[["day", "note"]])
    assert pyreadstat.read_sav("back.sav")[0].region.isna().tolist() == [False, False, False, True, False]
    assert facts.column_names_to_labels["income"] == LABELS["income"]


@pytest.mark.parametrize(("name", "write"), [("in.sav", write_sav), ("in.dta", write_dta)])
def test_copies_keep_the_labels_under_legal_names(command, name, write):
    write(name)
    before = read(name)[1]
    command("impute", name, "--copies", "2", "-m", "hot-deck", "-o", name)
    cells, after = read(name)
    assert after.column_labels[:2] == [".imp", ".id"] and after.column_names[2:] == before.column_names
    assert after.variable_value_labels == before.variable_value_labels
    assert set(cells.region[-10:]) == {1, 7} and cells.note.iloc[-5] == "ü" * 300


@pytest.mark.parametrize("name", ["out.dta", "out.sav", "out.zsav"])
def test_a_csv_file_becomes_either(command, scratch, name):
    rows = [
        "first name,2nd,when,ok,ref",
        "Zoë,1.5,2031-03-01 08:30:00,true,9007199254740993",
        ",,,,",
        "Zoë,2.5,2031-03-01 10:30:00,true,1",
    ]
    (scratch / "in.csv").write_text("\n".join(rows))
    command("impute", "in.csv", "-m", "mean", "-o", name)
    cells, facts = read(name)
    assert cells.iloc[1].tolist() == ["Zoë", 2.0, datetime(2031, 3, 1, 9, 30), 1, "9007199254740993"]
    assert facts.column_labels[:2] == ["first name", "2nd"] and facts.variable_value_labels == {
        "ok": {0: "false", 1: "true"}
    }


def test_labels_stand_for_codes_in_other_formats(command):
    write_sav("in.sav")
    lines = command("impute", "in.sav", "-m", "mean", "--to", "csv").splitlines()
    assert lines[4] == "West,30.5,1931-01-05,b"


def test_sas_is_read_as_its_peer_reads_it(command, root, scratch):
    path = scratch / "in.sas7bdat"
    path.write_bytes(gzip.decompress((root / "crates/missing-io/tests/io/files/many-types.sas7bdat.gz").read_bytes()))
    command("impute", path, "-m", "constant", "--value", "0", "--columns", "Column1", "-o", "out.parquet")
    expected = pyreadstat.read_sas7bdat(path)[0].fillna({"Column1": 0}).replace("", None)
    assert_frame_equal(*(it.astype(object).where(it.notna()) for it in (pd.read_parquet("out.parquet"), expected)))


def test_a_fill_avoids_a_missing_code_amid_the_values(command):
    pyreadstat.write_sav(pd.DataFrame({"x": [90, 97, 110, 99]}), "in.sav", missing_ranges={"x": [99]})
    command("impute", "in.sav", "-m", "mean", "-o", "out.sav")
    assert read("out.sav")[0].x.tolist() == [90, 97, 110, 97]


def test_a_few_labels_do_not_make_a_measurement_a_category(command):
    frame = pd.DataFrame({"age": [*range(20, 40), 90, np.nan]})
    pyreadstat.write_sav(frame, "in.sav", variable_value_labels={"age": {90: "90 or older"}})
    command("impute", "in.sav", "-m", "mean", "-o", "out.sav")
    assert read("out.sav")[0].age.iloc[-1] == round(frame.age.mean())
