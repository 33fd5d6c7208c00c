"""When a fitted imputer looks across rows, and angles."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone

import missing

pytestmark = pytest.mark.filterwarnings("ignore::missing.MissingWarning")


@pytest.fixture
def log():
    step = np.arange(300)
    level = np.where(step % 13 == 6, np.nan, np.round(10 * np.sin(step / 7), 3))
    index = pd.date_range("2031-01-01", periods=len(step), freq="h", name="at")
    return pd.DataFrame({"level": level, "other": step * 7 % 5 + 0.5}, index)


def test_a_dated_index_alone_leaves_each_row_to_itself(log):
    imputer, lone = missing.Imputer().fit(log), log.level.isna()
    assert_frame_equal(imputer.transform(log[lone]), imputer.transform(log)[lone], check_exact=True)


def test_a_declared_order_fills_from_the_neighbours_also_in_a_clone_and_a_pickle(log):
    imputer = missing.Imputer(order="at").fit(log)
    filled = imputer.transform(log)
    assert np.abs(filled.level - 10 * np.sin(np.arange(300) / 7)).max() < 0.5
    assert_frame_equal(clone(imputer).fit(log).transform(log), filled, check_exact=True)
    assert_frame_equal(pickle.loads(pickle.dumps(imputer)).transform(log[::-1])[::-1], filled, check_freq=False)
    assert imputer.transform(log.iloc[[6]]).level.notna().all()


def test_angles_are_declared_by_name_or_with_their_turn():
    table = pd.DataFrame({"a": [350, None, 20], "hour": [22, None, 4]})
    filled = missing.impute(table, "interpolate", circular={"a": 360, "hour": 24})
    assert filled.loc[1].tolist() == [5, 1]
    assert missing.Imputer("mean", circular="a").fit(table).transform(table).loc[1].tolist() == [5, 13]
    with pytest.raises(missing.MissingError, match="period of 'a'"):
        missing.impute(table, circular={"a": "north"})
