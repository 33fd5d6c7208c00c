"""Time and memory on generated tables of many shapes."""

from .bench import Bench
from .measure import Measured
from .page import paragraph, table
from .tables import TARGET, generate

GENERATED = "The tables are generated: related numbers and labels, with a tenth of the cells missing."
METHODS = ("auto", "mean", "knn", "linear", "forest", "closest-fit", "interpolate", "reduction", "analogy", "pmm")


def scaling(bench: Bench) -> list[str]:
    shapes = {
        "10,000 rows, 20 columns": (10_000, 17, (4, 12)),
        "100,000 rows, 20 columns": (100_000, 17, (4, 12)),
        "1,000,000 rows, 20 columns": (1_000_000, 17, (4, 12)),
        "1,000 rows, 2,000 columns": (1_000, 1_999, ()),
        "50,000 rows, 10 columns, one with 5,000 levels": (50_000, 8, (5_000,)),
    }
    runs = [bench.impute(generate(bench.scratch, *shape), "auto") for shape in shapes.values()]
    growths = ["", growth(runs[0], runs[1]), growth(runs[1], runs[2]), "", ""]
    rows = [[name, run.time_text, run.memory_text, more] for name, run, more in zip(shapes, runs, growths, strict=True)]
    return [
        paragraph(f"`missing impute` with no options, from CSV to CSV. {GENERATED}"),
        table(["Table", "Seconds", "MB", "Time and memory over a tenth of the rows"], rows),
    ]


def growth(small: Measured, big: Measured) -> str:
    if small.megabytes is None or big.megabytes is None:
        return ""
    return f"{big.seconds / small.seconds:.1f}×, {big.megabytes / small.megabytes:.1f}×"


def commands(bench: Bench) -> list[str]:
    tables = {
        "Tiny: 30 × 5": generate(bench.scratch, 30, 3, (3,)),
        "Tall: 100,000 × 8": generate(bench.scratch, 100_000, 6, (5,)),
        "Wide: 500 × 300": generate(bench.scratch, 500, 298, (3,)),
        "Text: 20,000 × 12": generate(bench.scratch, 20_000, 3, (3, 10, 40, 200, 1_000), remarks=3),
    }
    out, model = ["-o", bench.output], bench.scratch / "model"
    calls: dict[str, list[object]] = {"profile": ["profile"]}
    calls |= {f"impute --method {method}": ["impute", *out, "--method", method] for method in METHODS}
    calls |= {
        "impute --save": ["impute", *out, "--save", model],
        "apply": ["apply", model, *out],
        "drop": ["drop", *out],
        "expand --columns label0": ["expand", *out, "--columns", "label0"],
        "hide": ["hide", *out, "--rate", 0.1],
        "compare": ["compare"],
        "pool": ["pool", "--formula", "x0 ~ x1 + x2"],
        "learn": ["learn", "--target", TARGET],
        "laws": ["laws"],
        "check": ["check"],
    }
    columns = []
    for path in tables.values():
        model.unlink(missing_ok=True)
        columns.append([cell(bench.missing(*call, path)) for call in calls.values()])
    return [
        paragraph(f"Seconds for the whole command, with peak MB in brackets. {GENERATED}"),
        table(["Command", *tables], ([f"`{name}`", *cells] for name, *cells in zip(calls, *columns, strict=True))),
    ]


def cell(run: Measured) -> str:
    return f"{run.time_text} ({run.memory_text})" if run.done else run.time_text
