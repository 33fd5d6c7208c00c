"""pandas and DuckDB read the compressed text and the JSON Lines that the command writes."""

import duckdb
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.mark.parametrize("ending", ["csv.gz", "csv.zst", "jsonl", "jsonl.gz"])
def test_a_file_comes_back_in_its_form(command, penguins, ending):
    name, is_json = f"table.{ending}", "json" in ending
    penguins.to_json(name, orient="records", lines=True) if is_json else penguins.to_csv(name, index=False)
    command("impute", name, "-m", "mode", "--columns", "sex", "-o", name)
    filled = pd.read_json(name, lines=True) if is_json else pd.read_csv(name)
    assert_frame_equal(filled, penguins.fillna({"sex": "male"}))
    assert duckdb.sql(f"select count(sex), count(body_mass_g) from '{name}'").fetchall() == [(344, 342)]
