"""How the time and memory of the default method grow with the table."""

from .bench import Bench
from .measure import Measured
from .page import paragraph, table
from .tables import GENERATED, generate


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
