"""Filling one column of a wide Parquet file, beside Polars."""

import os
import sys
from pathlib import Path

import numpy as np
import polars as pl

from .bench import Bench
from .measure import measure, own_time
from .page import paragraph, table

ROWS, COLUMNS, RUNS = 2_000_000, 50, 3
POLARS = """
import sys, time, polars as pl
start = time.perf_counter()
frame = pl.read_parquet(sys.argv[1]).with_columns(pl.col("x0").fill_null(strategy="mean"))
frame.write_parquet(sys.argv[2], compression=sys.argv[3])
print(time.perf_counter() - start)
"""


def parquet(bench: Bench) -> list[str]:
    source, output = bench.scratch / "in.parquet", bench.scratch / "out.parquet"
    rows = []
    for name, frame in tables().items():
        for codec in ("zstd", "snappy"):
            frame.write_parquet(source, compression=codec)
            ours = best(bench, [bench.binary, "impute", source, "-o", output, "--method", "mean", "--quiet"], output)
            peers = [best(bench, [sys.executable, "-c", POLARS, source, output, it], output) for it in ("zstd", codec)]
            size = f"{source.stat().st_size / 1e6:,.0f}"
            rows.append([f"{name}, {codec}", size, f"{ours:.2f}", *(f"{it:.2f} ({it / ours:.1f}×)" for it in peers)])
    return [
        paragraph("""Generated tables of 2 million rows and 50 columns, of which one has gaps; the best of three runs.
            Our time is the whole of `missing impute --method mean`, which keeps the codec. Polars reads, calls
            `fill_null` and writes, with its default codec or that of the file; its time leaves out starting Python.
            Random floats do not compress, so there our time is mostly that of copying and syncing the file."""),
        table(["File", "MB", "Our seconds", "Polars", "Polars with the file's codec"], rows),
    ]


def tables() -> dict[str, pl.DataFrame]:
    rng = np.random.default_rng(0)
    floats = pl.DataFrame({f"x{at}": rng.standard_normal(ROWS) for at in range(COLUMNS)})
    floats = floats.with_columns(floats["x0"].set(pl.Series(rng.random(ROWS) < 0.1), None))
    mixed = floats.with_columns(
        pl.nth(range(20)).round(2),
        (pl.nth(range(20, 40)) * 1000).cast(pl.Int64),
        (pl.nth(range(40, COLUMNS)) * 3).cast(pl.Int64).cast(pl.String) + " stars",
    )
    return {"Amounts, counts and labels": mixed, "Random floats": floats}


def best(bench: Bench, command: list[object], output: Path) -> float:
    def seconds() -> float:
        output.unlink(missing_ok=True)
        os.sync()
        run = measure(command, bench.limit)
        return (run if command[0] == bench.binary else own_time(run)).seconds

    return min(seconds() for _ in range(RUNS))
