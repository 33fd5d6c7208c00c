"""Error and time on real tables with hidden cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .bench import START_SECONDS, Bench, Case
from .measure import Measured, figure
from .page import paragraph, table
from .plot import Point, error_against_time

METHODS = ("auto", "knn", "linear", "forest")
MECHANISMS = ("mcar", "mar", "mnar")
RATES = (0.05, 0.5)
REFERENCE = "missforest"
# The method of ours that does what a peer does; all other peers face the default.
COUNTERPARTS = {"sklearn-knn": "knn", "faiss-knn": "knn", "datafiller": "linear", "sklearn-iterative": "linear"}


def ratio(errors: pd.Series, others: pd.Series) -> str:
    """The geometric mean of the ratios, over the cases that both have."""
    return f"{np.exp(np.log((errors / others).dropna()).mean()):.3f}"


def panel(bench: Bench) -> list[str]:
    tables = sorted(path.stem for path in (bench.suite / "data" / "panel").glob("*.csv"))
    cases = [bench.case("panel", name, mechanism) for mechanism in MECHANISMS for name in tables]
    recorded = bench.recorded("panel").reindex([(case.table, case.mechanism) for case in cases])
    best = recorded.min(axis=1)

    def scores(errors: pd.Series) -> list[str]:
        worst = (errors / recorded[REFERENCE]).max()
        return [ratio(errors, recorded[REFERENCE]), ratio(errors, best), f"{worst:.2f}"]

    ours = {method: our_cases(bench, method, cases).set_axis(recorded.index) for method in METHODS}
    our_rows = [[f"`{name}`", *scores(runs.error), figure(runs.seconds.sum())] for name, runs in ours.items()]
    peer_rows = [[f"{name} ({errors.count()} cases)", *scores(errors), ""] for name, errors in recorded.items()]
    header = ["Method", "Error over missForest's", "Over the best peer of each case", "Worst case", "Seconds"]
    return [
        paragraph(f"""{len(tables)} complete public tables, each with cells hidden in three ways: 20% at random, 30%
            driven by other columns, and 20% by their own value. A column's error is 1 for the mean or mode; the figures
            are geometric means of ratios over the {len(cases)} cases. The worst case is the highest ratio to
            missForest. Our seconds are the sum of the whole commands. The peers' errors are those recorded with the
            suite, each peer at its defaults."""),
        table(header, our_rows + peer_rows),
        *panel_times(bench, cases, ours["auto"].seconds),
    ]


def our_cases(bench: Bench, method: str, cases: list[Case]) -> pd.DataFrame:
    rows = []
    for case in cases:
        run = bench.impute(case.path, method)
        if not run.done:
            raise SystemExit(f"{method} did not finish {case.table}/{case.mechanism}")
        rows.append((bench.error(case), run.seconds))
    return pd.DataFrame(rows, columns=["error", "seconds"])


def panel_times(bench: Bench, cases: list[Case], auto_seconds: pd.Series) -> list[str]:
    rows = []
    for peer in (peer for peer in bench.peers if peer not in COUNTERPARTS):
        run, seconds = bench.peer_on_each(peer, [case.path for case in cases])
        whole = replace(run, seconds=sum(seconds) if run.done else run.seconds - START_SECONDS)
        on_finished = f"{figure(sum(seconds) / auto_seconds.iloc[: len(seconds)].sum())}×" if seconds else ""
        times = whole.times_slower_than(Measured("done", auto_seconds.sum(), None, ""))
        rows.append([peer, whole.time_text, times, str(len(seconds)), on_finished])
    method = "Each peer's filling alone, against our whole commands. A peer was stopped at the time limit."
    header = ["Peer", "Seconds for the panel", "Over `auto`", "Cases finished", "Over `auto` on those"]
    return [paragraph(method), table(header, rows)] if rows else []


def rates(bench: Bench) -> list[str]:
    truth = bench.case("large", "letter").truth
    rows = []
    for rate in RATES:
        case = bench.case_of("letter", "mcar", truth, np.random.default_rng(0).random(truth.shape) < rate)
        ours = bench.error(case) if bench.impute(case.path, "auto").done else np.nan
        theirs = bench.error(case) if bench.peer(REFERENCE, case.path).done else np.nan
        rows.append([f"{rate:.0%}", *(f"{error:.3f}" for error in (ours, theirs, ours / theirs))])
    return [
        paragraph(f"The error on all {len(truth):,} rows of letter, with other shares of its cells hidden at random."),
        table(["Hidden", "`auto`", REFERENCE, "Ratio"], rows),
    ]


def large(bench: Bench) -> list[str]:
    blocks = [
        paragraph("""20% of the cells are hidden at random. Our time is the whole command, from CSV to CSV; a peer's is
            its filling alone. Memory is the peak of the process. A peer that was stopped at the time limit shows the
            error recorded with the suite, if there is one, in brackets.""")
    ]
    for name in ("letter", "diamonds"):
        case = bench.case("large", name)
        rows, points = large_case(bench, case)
        size = f"{name}: {len(case.truth):,} rows, {case.truth.shape[1]} columns"
        blocks.append(table([size, "Error", "Seconds", "MB", "Time over ours"], rows))
        if name == "letter":
            picture = bench.page.with_name("error-against-time.svg")
            picture.write_text(error_against_time(f"{size}, 20% gaps", points))
            blocks.append(f"![Error against time on {name}]({picture.name})")
    return blocks


def large_case(bench: Bench, case: Case) -> tuple[list[list[str]], list[Point]]:
    rows, points = [], []
    recorded = bench.recorded("large").stack().dropna().to_dict()

    def add(name: str, run: Measured, is_ours: bool, ratios: str) -> None:
        error = bench.error(case) if run.done else recorded.get((case.table, case.mechanism, name))
        shown = "" if error is None else f"{error:.3f}" if run.done else f"({error:.3f})"
        rows.append([f"`{name}`" if is_ours else name, shown, run.time_text, run.memory_text, ratios])
        if error is not None and run.state != "failed" and run.seconds > 0:
            points.append(Point(f"missing {name}" if is_ours else name, run.seconds, error, is_ours, run.done))

    ours = {}
    for method in METHODS:
        ours[method] = bench.impute(case.path, method)
        add(method, ours[method], True, "")
    for peer in bench.peers:
        run = bench.peer(peer, case.path)
        faced = [COUNTERPARTS.get(peer, "auto")] + (["forest"] if peer == REFERENCE else [])
        ratios = [f"{times} `{method}`" for method in faced if (times := run.times_slower_than(ours[method]))]
        add(peer, run, False, ", ".join(ratios))
    return rows, points
