"""Every job through the library, the command line and Python, on tables of four shapes."""

import sys
from pathlib import Path

import polars as pl

from .bench import Bench
from .measure import Measured, figure, measure, own_time
from .page import paragraph, table
from .tables import GENERATED, TARGET, generate

METHODS = (
    *("auto", "mean", "median", "forward", "interpolate", "knn", "closest-fit", "linear", "forest"),
    *("reduction", "analogy", "pmm", "norm", "cart", "hot-deck"),
)
LEARNERS = ("mlem2", "c45", "cart", "mia")
FORMULA = "x0 ~ x1 + x2"
NOT_IN_PYTHON = ("drop", "expand")


def commands(bench: Bench) -> list[str]:
    tables = {
        "Tiny: 30 × 5": generate(bench.scratch, 30, 3, (3,)),
        "Tall: 100,000 × 8": generate(bench.scratch, 100_000, 6, (5,)),
        "Wide: 500 × 300": generate(bench.scratch, 500, 298, (3,)),
        "Text: 20,000 × 12": generate(bench.scratch, 20_000, 3, (3, 10, 40, 200, 1_000), remarks=3),
    }
    columns = [cells_of(bench, path) for path in tables.values()]
    return [
        paragraph(f"""Milliseconds by the **library / command line / Python**, and then the command's peak MB. The
            command goes from CSV to CSV; the library from a Polars frame, and Python from a pandas one, to the same.
            `fit` fills the table and keeps the model, and `apply` opens that model first. For one row, only the command
            opens it. {GENERATED}"""),
        table(["Job", *tables], ([f"`{job}`", *(column[job] for column in columns)] for job in columns[0])),
    ]


def cells_of(bench: Bench, path: Path) -> dict[str, str]:
    model, one_row = bench.scratch / "model", bench.scratch / "row.csv"
    model.unlink(missing_ok=True)
    pl.read_csv(path).filter(pl.col("x0").is_null()).head(1).write_csv(one_row)
    cells = {}
    for job, words in command_lines(bench.output, model).items():
        source = one_row if job == "apply row" else path
        command = bench.missing(*words, source)
        call = [source, model, TARGET, FORMULA, *job.split()]
        library = own_time(measure([bench.library_timer, *call], bench.limit))
        times = [milliseconds(library), milliseconds(command), "–"]
        if job not in NOT_IN_PYTHON:
            python = [sys.executable, "-m", f"{__package__}.python_timer", *call]
            times[2] = milliseconds(own_time(measure(python, bench.limit)))
        cells[job] = f"{' / '.join(times)} ({command.memory_text})"
    return cells


def command_lines(output: Path, model: Path) -> dict[str, list[object]]:
    """By the name that the timers know a job by, its command but for the table."""
    out = ["-o", output]
    return {
        "profile": ["profile"],
        **{f"impute {method}": ["impute", *out, "--method", method] for method in METHODS},
        "fit": ["impute", *out, "--save", model],
        "apply": ["apply", model, *out],
        "apply row": ["apply", model, *out],
        "drop": ["drop", *out],
        "expand": ["expand", *out, "--columns", "label0"],
        "hide": ["hide", *out],
        "compare": ["compare"],
        "pool": ["pool", "--formula", FORMULA],
        **{f"learn {method}": ["learn", "--target", TARGET, "--method", method] for method in LEARNERS},
        "laws": ["laws"],
        "check": ["check"],
    }


def milliseconds(run: Measured) -> str:
    return figure(1000 * run.seconds) if run.done else run.time_text + " s" * (run.state == "stopped")
