"""One job each, against the tool that people use for it today."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .bench import Bench
from .measure import Measured, measure, own_time
from .page import paragraph, table
from .tables import generate

POLARS = """
import sys, time, polars as pl, polars.selectors as cs
start = time.perf_counter()
frame = pl.read_csv(sys.argv[1])
labels = cs.string().fill_null(cs.string().drop_nulls().mode().first())
frame.with_columns(cs.numeric().fill_null(strategy="mean"), labels).write_csv(sys.argv[2])
print(time.perf_counter() - start)
"""
# Prints the seconds of training, the leaves, and the error on the test rows.
R_LEARNER = """
a <- commandArgs(TRUE); invisible(loadNamespace("{package}"))
d <- read.csv(a[1], na.strings = "", stringsAsFactors = TRUE); new <- read.csv(a[2], na.strings = "")
s <- system.time(m <- {fit})[["elapsed"]]
cat(s, {leaves}, mean(as.character(predict(m, new, type = "class")) != new$lettr))
"""
HELD_OUT_ROWS = 4_000


def mean(bench: Bench) -> list[str]:
    path = generate(bench.scratch, 2_000_000, 8, (5,))
    ours = min((bench.impute(path, "mean") for _ in range(3)), key=lambda run: run.seconds)
    script = [sys.executable, "-c", POLARS, path, bench.output]
    polars = min((own_time(measure(script, bench.limit)) for _ in range(3)), key=lambda run: run.seconds)
    rows = [
        ["`missing impute --method mean`", ours.time_text, ours.memory_text, ""],
        ["Polars: read, `fill_null`, write", polars.time_text, polars.memory_text, polars.times_slower_than(ours)],
    ]
    return [
        paragraph("""A generated table of 2 million rows, with 8 numeric and 2 label columns, from CSV to CSV; the best
            of three runs. Polars' time leaves out starting Python."""),
        table(["Tool", "Seconds", "MB", "Time over ours"], rows),
    ]


def copies(bench: Bench) -> list[str]:
    letter = bench.case("large", "letter").path
    bench.scoring.read(letter).select_dtypes("number").astype("Int64").to_csv(letter, index=False)
    rows = []
    for name, path in {"letter, 16 numeric columns": letter, "diamonds": bench.case("large", "diamonds").path}.items():
        ours = bench.impute(path, "pmm", "--copies", 5, "--iterations", 5)
        mice = bench.peer("mice-pmm", path)
        rows.append([name, ours.time_text, ours.memory_text, mice.time_text, mice.times_slower_than(ours)])
    return [
        paragraph("""Five copies of five iterations by predictive mean matching, with 20% of the cells hidden at random.
            Our time is the whole command; that of mice is its filling alone."""),
        table(["Table", "Our seconds", "Our MB", "Seconds of mice", "Ratio"], rows),
    ]


def learn(bench: Bench) -> list[str]:
    case = bench.case("large", "letter")
    letters = bench.scoring.read(case.path).assign(lettr=case.truth.lettr)
    train, test = bench.scratch / "train.csv", bench.scratch / "test.csv"
    letters[:-HELD_OUT_ROWS].to_csv(train, index=False, float_format="%g")
    letters[-HELD_OUT_ROWS:].to_csv(test, index=False, float_format="%g")

    ours = {method: our_learner(bench, method, train, test) for method in ("c45", "cart", "mia", "mlem2")}
    rows = [[f"`{method}`", *cells, ""] for method, (_, cells) in ours.items()]
    rpart = "rpart::rpart(lettr ~ ., d, cp = 0, minsplit = 5)"
    peers = [
        ("C5.0", "c45", R_LEARNER.format(package="C50", fit="C50::C5.0(lettr ~ ., d)", leaves="m$size")),
        ("rpart", "cart", R_LEARNER.format(package="rpart", fit=rpart, leaves='sum(m$frame$var == "<leaf>")')),
    ]
    for peer, faced, script in peers:
        run = own_time(measure([os.environ["RSCRIPT"], "-e", script, train, test], bench.limit_of(peer)))
        size, error = run.output.split()[1:] if run.done else ("0", "nan")
        times = run.times_slower_than(ours[faced][0])
        rows.append([peer, *learner_cells(run, int(size), float(error)), times and f"{times} `{faced}`"])
    return [
        paragraph(f"""letter with 20% of the attributes hidden at random; the last {HELD_OUT_ROWS:,} rows are held out.
            Our time is the whole command; a peer's is its training alone. C5.0 runs at its defaults, and rpart with
            `cp = 0, minsplit = 5`, which grows a tree of like size."""),
        table(["Learner", "Leaves or rules", "Error", "Seconds", "MB", "Time over ours"], rows),
    ]


def our_learner(bench: Bench, method: str, train: Path, test: Path) -> tuple[Measured, list[str]]:
    model = bench.scratch / "model"
    run = bench.missing("learn", train, "--target", "lettr", "--method", method, "--save", model, "--json")
    if not run.done or not bench.missing("apply", model, test, "-o", bench.output).done:
        return run, learner_cells(replace(run, state="failed") if run.done else run, 0, 0)
    answers = pd.read_csv(bench.output)
    report = json.loads(run.output)
    size = report["tree"]["leaves"] if "tree" in report else len(report["rules"])
    return run, learner_cells(run, size, (answers.lettr_predicted != answers.lettr).mean())


def learner_cells(run: Measured, size: int, error: float) -> list[str]:
    return [*([f"{size:,}", f"{error:.1%}"] if run.done else ["", ""]), run.time_text, run.memory_text]
