"""What every section works with: the suite of tables, our binary and the peers."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from .measure import SHORT_RUNS, SHORT_SECONDS, Measured, measure

# A stopped peer is granted this long for starting and reading, so that "over" stays a lower bound.
START_SECONDS = 5.0


@dataclass(frozen=True)
class Case:
    """A complete table, and a file of it in which cells are hidden."""

    table: str
    mechanism: str
    truth: pd.DataFrame
    hidden: np.ndarray
    path: Path


@dataclass(frozen=True)
class Bench:
    suite: Path
    binary: Path
    library_timer: Path
    page: Path
    scratch: Path
    peers: list[str]
    limit: float
    limits: dict[str, float]
    pythons: dict[str, str]

    @property
    def output(self) -> Path:
        return self.scratch / "out.csv"

    @property
    def scoring(self) -> ModuleType:
        """The suite's own script, which hides cells and scores fills."""
        if str(self.suite / "bench") not in sys.path:
            sys.path.append(str(self.suite / "bench"))
        return importlib.import_module("panel")

    def case(self, folder: str, table: str, mechanism: str = "mcar") -> Case:
        truth = self.scoring.read(self.suite / "data" / folder / f"{table}.csv")
        hidden = self.scoring.hide(truth, table, mechanism)
        return self.case_of(table, mechanism, truth, hidden)

    def case_of(self, table: str, mechanism: str, truth: pd.DataFrame, hidden: np.ndarray) -> Case:
        path = self.scratch / f"{table}-{mechanism}.csv"
        truth.astype(object).mask(hidden).to_csv(path, index=False)
        return Case(table, mechanism, truth, hidden, path)

    def error(self, case: Case) -> float:
        """The error of the last output."""
        return float(self.scoring.error(case.truth, self.scoring.read(self.output), case.hidden))

    def recorded(self, folder: str) -> pd.DataFrame:
        """The suite's record of each peer's error, by table and mechanism."""
        figures = pd.read_csv(self.suite / "data" / f"{folder}-peers.csv")
        return figures.pivot(index=["table", "mechanism"], columns="method", values="error")

    def missing(self, *arguments: object) -> Measured:
        """A whole command of ours: the median of three if it is short."""
        command, codes = [self.binary, *arguments, "--quiet"], (0, 1) if arguments[0] == "check" else (0,)
        runs = [measure(command, self.limit_of("missing"), codes)]
        if runs[0].done and runs[0].seconds < SHORT_SECONDS:
            runs += [measure(command, self.limit, codes) for _ in range(SHORT_RUNS - 1)]
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def impute(self, path: Path, method: str, *options: object) -> Measured:
        return self.missing("impute", path, "-o", self.output, "--method", method, *options)

    def limit_of(self, peer: str) -> float:
        return self.limits.get(peer, self.limit)

    def peer_on_each(self, peer: str, paths: Sequence[Path]) -> tuple[Measured, list[float]]:
        """One process of a peer, and the seconds of its filling alone for each file that it got through."""
        worker = Path(__file__).with_name("peer_worker.py")
        command = [self.pythons.get(peer, sys.executable), worker, self.suite / "bench", peer, self.output, *paths]
        run = measure(command, self.limit_of(peer))
        return run, [float(line.split()[1]) for line in run.output.splitlines() if line.startswith("seconds ")]

    def peer(self, peer: str, path: Path) -> Measured:
        """A peer's filling alone, without its start and its files."""
        run, seconds = self.peer_on_each(peer, [path])
        if run.done:
            return replace(run, seconds=seconds[0])
        return replace(run, seconds=max(run.seconds - START_SECONDS, 0.0))
