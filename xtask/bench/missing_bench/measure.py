"""Runs one program with a time limit, and notes its time and peak memory."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

# A run this short is repeated, since a single one would mostly measure noise.
SHORT_SECONDS = 0.5
SHORT_RUNS = 3


@dataclass(frozen=True)
class Measured:
    """One run. If it was stopped, `seconds` is a lower bound."""

    state: Literal["done", "stopped", "failed"]
    seconds: float
    megabytes: float | None
    output: str

    @property
    def done(self) -> bool:
        return self.state == "done"

    @property
    def time_text(self) -> str:
        texts = {"done": figure(self.seconds), "stopped": f"over {figure(self.seconds)}", "failed": "did not run"}
        return texts[self.state]

    @property
    def memory_text(self) -> str:
        return "" if self.megabytes is None else f"{self.megabytes:,.0f}"

    def times_slower_than(self, ours: "Measured") -> str:
        if not ours.done or self.state == "failed":
            return ""
        return f"{'' if self.done else 'over '}{figure(self.seconds / ours.seconds)}×"


def own_time(run: Measured) -> Measured:
    """The run with the seconds that the program printed first."""
    return replace(run, seconds=float(run.output.split()[0])) if run.done else run


def figure(value: float) -> str:
    """Two significant digits, or all whole ones."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def measure(command: Sequence[object], limit: float, good_codes: Sequence[int] = (0,)) -> Measured:
    # A child of this process would start with its peak memory, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as usage:
        words = ["time", "--format=%M", f"--output={usage.name}", *map(str, command)]
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0)
        try:
            output, errors = child.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            return Measured("stopped", limit, None, child.communicate()[0])
        except KeyboardInterrupt:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        seconds = time.perf_counter() - start
        if child.returncode not in good_codes:
            print(f"failed: {' '.join(words[3:])[:200]}\n{errors[-300:]}", file=sys.stderr)
            return Measured("failed", seconds, None, output)
        return Measured("done", seconds, int(usage.read().split()[-1]) * 1024 / 1e6, output)
