"""The plot of error against time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 760, 420
LEFT, RIGHT, TOP, BOTTOM = 64, WIDTH - 24, 44, HEIGHT - 52
LINE_HEIGHT, LETTER_WIDTH = 15, 7
OURS, PEER, GRID = "#c2410c", "#334155", "#e2e8f0"


@dataclass(frozen=True)
class Point:
    name: str
    seconds: float
    error: float
    ours: bool
    finished: bool


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def error_against_time(title: str, points: Sequence[Point]) -> str:
    """An SVG scatter plot with a logarithmic time axis."""
    decades = [math.log10(point.seconds) for point in points]
    first, last = math.floor(min(decades)), math.ceil(max(decades) + 0.5)
    errors = [10 * point.error for point in points]
    lowest, highest = math.floor(min(errors) - 0.1), math.ceil(max(errors) + 0.1)

    def x_of(decade: float) -> float:
        return LEFT + (decade - first) / (last - first) * (RIGHT - LEFT)

    def y_of(tenths: float) -> float:
        return BOTTOM - (tenths - lowest) / (highest - lowest) * (BOTTOM - TOP)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    parts.append(text(LEFT, 24, title, "start", 'font-weight="bold"'))
    for decade in range(first, last + 1):
        parts.append(f'<path d="M{x_of(decade):.0f} {TOP}V{BOTTOM}" stroke="{GRID}"/>')
        parts.append(text(x_of(decade), BOTTOM + 18, f"{10.0**decade:g}"))
    for tenths in range(lowest, highest + 1):
        parts.append(f'<path d="M{LEFT} {y_of(tenths):.0f}H{RIGHT}" stroke="{GRID}"/>')
        parts.append(text(LEFT - 8, y_of(tenths) + 4, f"{tenths / 10:g}", "end"))
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 12, "seconds (a hollow point was stopped there)"))
    parts.append(text(-(TOP + BOTTOM) / 2, 18, "error (1 is the mean or mode)", more='transform="rotate(-90)"'))
    parts += marks(points, [(x_of(decade), y_of(tenths)) for decade, tenths in zip(decades, errors, strict=True)])
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="13" fill="{PEER}">', *parts, "</svg>\n"])


def marks(points: Sequence[Point], places: Sequence[tuple[float, float]]) -> list[str]:
    """A dot and a label for each point. A label takes the first place around its dot that is free."""
    taken = [(x - 5, x + 5, y) for x, y in places]
    parts = []
    for point, (x, y) in zip(points, places, strict=True):
        width = LETTER_WIDTH * len(point.name)
        heights = (y + lines * LINE_HEIGHT for lines in (0, -1, 1, -2, 2))
        spots = [(left, left + width, height) for height in heights for left in (x + 9, x - 9 - width)]
        spot = next((spot for spot in spots if is_free(spot, taken)), spots[0])
        taken.append(spot)
        colour = OURS if point.ours else PEER
        fill = colour if point.finished else "white"
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>')
        edge, anchor = (spot[0], "start") if spot[0] > x else (spot[1], "end")
        parts.append(text(edge, spot[2] + 4, point.name, anchor, f'fill="{colour}"'))
    return parts


def is_free(spot: tuple[float, float, float], taken: Sequence[tuple[float, float, float]]) -> bool:
    left, right, y = spot
    covers = any(left < end and start < right and abs(y - height) < LINE_HEIGHT - 1 for start, end, height in taken)
    return left >= LEFT and right <= WIDTH and not covers
