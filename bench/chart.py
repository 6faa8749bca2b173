"""Draws speed ratios as an SVG bar chart on a logarithmic scale."""

import math
from dataclasses import dataclass

WIDTH = 820
ROW = 26
EVEN = 400  # Where a ratio of 1 lies.
PER_DECADE = 190


@dataclass
class Bar:
    label: str
    rival: str
    ratio: float


def draw_chart(bars: list[Bar]) -> str:
    height = ROW * len(bars) + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        '<text x="12" y="22" font-weight="bold">How many times as fast as the rival (logarithmic scale)</text>',
    ]
    for row, bar in enumerate(bars):
        y = 38 + ROW * row
        end = EVEN + PER_DECADE * math.log10(bar.ratio)
        color = "#2a7ab0" if bar.ratio >= 1 else "#c8743a"
        parts += [
            f'<text x="12" y="{y + 13}">{bar.label}</text>',
            f'<rect x="{min(end, EVEN):.0f}" y="{y}" width="{abs(end - EVEN):.0f}" height="17" fill="{color}"/>',
            f'<text x="{max(end, EVEN) + 8:.0f}" y="{y + 13}">{bar.ratio:.{1 if bar.ratio >= 1 else 2}f}× {bar.rival}</text>',
        ]
    parts += [f'<path d="M{EVEN} 32V{height - 10}" stroke="#444"/>', "</svg>\n"]
    return "\n".join(parts)
