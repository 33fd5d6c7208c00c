"""Measures the chosen sections, and writes each into the page as soon as it is done."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import accuracy, duels, interfaces, page, parquet, sizes, unseen
from .bench import Bench

SECTIONS = {
    "panel": ("Accuracy on the panel", accuracy.panel),
    "unseen": ("Accuracy on other tables", unseen.unseen),
    "large": ("The large tables", accuracy.large),
    "rates": ("Few gaps and many", accuracy.rates),
    "mean": ("Filling by the mean", duels.mean),
    "parquet": ("One column of a Parquet file", parquet.parquet),
    "copies": ("Multiple imputation", duels.copies),
    "learn": ("Rules and trees", duels.learn),
    "scaling": ("Scaling", sizes.scaling),
    "commands": ("Every command", interfaces.commands),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    for path in ("suite", "binary", "library_timer", "page"):
        parser.add_argument(path, type=Path)
    for names in ("sections", "peers"):
        parser.add_argument(names, type=lambda text: [name for name in text.split(",") if name])
    parser.add_argument("limit", type=float)
    for pairs in ("--python-for", "--limit-for"):
        parser.add_argument(pairs, nargs="*", default=[], type=lambda text: text.split("=", 1))
    args = parser.parse_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")

    limits = {peer: float(seconds) for peer, seconds in args.limit_for}
    for name in args.sections:
        title, measure = SECTIONS[name]
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(
                suite=args.suite.resolve(),
                binary=args.binary,
                library_timer=args.library_timer,
                page=args.page,
                scratch=Path(scratch),
                peers=args.peers,
                limit=args.limit,
                limits=limits,
                pythons=dict(args.python_for),
            )
            page.write_section(args.page, name, title, measure(bench))


main()
