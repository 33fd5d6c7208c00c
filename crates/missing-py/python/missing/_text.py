"""A report's page as plain text, for a terminal."""

import re
import textwrap
from dataclasses import dataclass, field
from html.parser import HTMLParser

_SKIPPED = ("style", "figure", "footer")
_WIDTH = 100
_MOST_ROWS = 40
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def page_text(page: str) -> str:
    """The headings, sentences and tables of a page."""
    reader = _Reader()
    reader.feed(page)
    text = "\n\n".join(filter(None, (section.text() for section in reader.sections)))
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


@dataclass
class _Section:
    #: Each block with its role: heading, text, hint, chart, table or folded.
    blocks: list[tuple[str, str]] = field(default_factory=list)

    def text(self) -> str:
        """Where there are only charts, a folded table stands in for them and their hints are left out."""
        roles = {role for role, _ in self.blocks}
        is_drawn = "chart" in roles and "table" not in roles
        kept = [block for role, block in self.blocks if role not in ("chart", "hint" if is_drawn else "folded")]
        return "\n".join(kept) if len(kept) > 1 else ""


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sections = [_Section()]
        self._text = ""
        self._is_skipping = self._is_folded = self._is_hint = False
        self._rows: list[list[str]] = []
        self._is_right: list[bool] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_skipping |= tag in _SKIPPED
        self._is_folded |= tag == "details"
        self._is_hint = ("class", "mr-hint") in attrs
        self._text = self._text + " " if tag == "span" else ""
        if tag == "section":
            self.sections.append(_Section())
        elif tag == "figure":
            self._add("chart", "")
        elif tag == "tr":
            self._rows.append([])
        elif tag == "th":
            self._is_right.append(("class", "mr-r") in attrs)

    def handle_data(self, data: str) -> None:
        self._text += data

    def handle_endtag(self, tag: str) -> None:
        text = self._text.strip()
        if self._is_skipping:
            self._is_skipping = tag not in _SKIPPED
        elif tag == "details":
            self._is_folded = False
        elif tag in ("th", "td"):
            self._rows[-1].append(text)
        elif tag == "table":
            self._add("folded" if self._is_folded else "table", _aligned(self._rows, self._is_right))
            self._rows, self._is_right = [], []
        elif tag in ("h1", "h2", "h3", "pre"):
            self._add("text" if tag == "pre" else "heading", text)
        elif tag in ("p", "span", "li"):
            first, later = ("- ", "  ") if tag == "li" else ("", "")
            wrapped = textwrap.fill(text, _WIDTH, initial_indent=first, subsequent_indent=later)
            self._add("hint" if self._is_hint else "text", wrapped)

    def _add(self, role: str, block: str) -> None:
        self.sections[-1].blocks.append((role, block))


def _aligned(rows: list[list[str]], is_right: list[bool]) -> str:
    shown = rows[: _MOST_ROWS + 1]
    widths = [max(map(len, column)) for column in zip(*shown, strict=False)]
    pads = [str.rjust if right else str.ljust for right in is_right]
    lines = ["  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=False)) for row in shown]
    more = ["and more; to_dict() lists all"] if len(rows) > len(shown) else []
    return "\n".join(f"  {line}".rstrip() for line in lines + more)
