"""Prints the seconds of one job through the Python package: TABLE MODEL TARGET FORMULA JOB..."""

import sys
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import missing
import pandas as pd

from .measure import SHORT_RUNS, SHORT_SECONDS


def call_of(frame: pd.DataFrame, model: str, target: str, formula: str, *job: str) -> Callable[[], object]:
    """Looks the call up at once, so that its imports are not timed."""
    match job:
        case ["impute", method]:
            return partial(missing.impute, frame, method)
        case ["fit"]:
            return partial(missing.Imputer().fit_transform, frame)
        case ["apply"]:
            load = missing.Imputer.load
            return lambda: load(model).transform(frame)
        case ["apply", "row"]:
            return partial(missing.Imputer.load(model).transform, frame)
        case ["pool"]:
            return partial(missing.pool, frame, formula)
        case ["learn", method]:
            return partial(missing.Classifier(method).fit, frame.drop(columns=target), frame[target])
    return partial(getattr(missing, job[0]), frame)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    call = call_of(pd.read_csv(sys.argv[1]), *sys.argv[2:])
    seconds = timeit.repeat(call, number=1, repeat=1)
    if seconds[0] < SHORT_SECONDS:
        seconds += timeit.repeat(call, number=1, repeat=SHORT_RUNS - 1)
    print(sorted(seconds)[len(seconds) // 2])
