"""The marked parts of the benchmarks page."""

import os
import platform
import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """A Markdown table whose first columns are text and whose others are figures."""
    rule = ["---" if at < text_columns else "---:" for at in range(len(header))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False)


def hardware() -> str:
    described = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    model = re.search(r"model name\s*: (.*)", described)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{len(os.sched_getaffinity(0))} cores ({processor}), {memory:.0f} GiB, {platform.system()}"


def write_section(path: Path, name: str, title: str, blocks: Sequence[str]) -> None:
    """Replaces what stands between the section's marks, or adds the section at the end."""
    start, end = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
    source = paragraph(f"Measured by `cargo xtask bench SUITE --sections {name}` on {hardware()}.")
    section = "\n\n".join([start, *blocks, source, end])
    text = path.read_text() if path.exists() else "# Benchmarks\n"
    if start in text and end in text:
        text = text[: text.index(start)] + section + text[text.index(end) + len(end) :]
    else:
        text = f"{text.rstrip()}\n\n## {title}\n\n{section}\n"
    path.write_text(text)
