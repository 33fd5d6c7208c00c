"""Generated tables: related numbers and labels, with a tenth of the cells missing."""

from pathlib import Path

import numpy as np
import polars as pl

GENERATED = "The tables are generated: related numbers and labels, with a tenth of the cells missing."
GAP_SHARE = 0.1
FACTORS = 4
TARGET = "group"


def generate(folder: Path, rows: int, numbers: int, levels: tuple[int, ...] = (), remarks: int = 0) -> Path:
    """Columns `x0`.., a category for each of `levels`, columns of free text, and a complete label."""
    rng = np.random.default_rng(rows + numbers)
    factors = rng.standard_normal((rows, FACTORS))

    def related() -> np.ndarray:
        mix = factors @ rng.standard_normal(FACTORS)
        return mix + np.abs(factors[:, rng.integers(FACTORS)]) + 0.5 * rng.standard_normal(rows)

    def labels(count: int) -> pl.Series:
        return "level " + pl.Series(related().argsort().argsort() * count // rows).cast(pl.String)

    def free_text() -> pl.Series:
        return 'Called on Monday, said "maybe"; reference ' + pl.Series(rng.integers(10**15, size=rows)).cast(pl.String)

    columns = {f"x{at}": pl.Series((50 + 10 * related()).round(2)) for at in range(numbers)}
    columns |= {f"label{at}": labels(count) for at, count in enumerate(levels)}
    columns |= {f"remark{at}": free_text() for at in range(remarks)}
    gappy = {name: cells.set(pl.Series(rng.random(rows) < GAP_SHARE), None) for name, cells in columns.items()}
    path = folder / f"table-{rows}-{len(columns)}.csv"
    pl.DataFrame(gappy | {TARGET: labels(3)}).write_csv(path)
    return path
