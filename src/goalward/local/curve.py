"""The picture of a cost over the steps, for a result's history and for a trace."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

_INK, _FAINT, _COST, _BEST = "#1c2128", "#858d96", "#2b8fd0", "#009e73"
_LEFT, _TOP, _RIGHT, _BOTTOM = 100, 12, 12, 32


def curve_svg(
    steps: Sequence[int],
    costs: Sequence[float],
    bests: Sequence[float],
    name: str,
    width: int,
    height: int,
) -> str:
    """An `<svg>` of the costs, and dashed the best so far if `bests` is not empty."""
    low, high = min([*costs, *bests], default=0), max(costs, default=0)
    last, across, down = max(steps, default=0), width - _LEFT - _RIGHT, height - _TOP - _BOTTOM

    def line(values: Sequence[float], pen: str) -> str:
        points = " ".join(
            f"{_LEFT + across * step / (last or 1):.1f},"
            f"{_TOP + down * (high - value) / (high - low or 1):.1f}"
            for step, value in zip(steps, values, strict=True)
        )
        return f'<polyline points="{points}" fill="none" stroke-linejoin="round" {pen}/>'

    def label(x: float, y: float, text: str) -> str:
        return f'<text x="{x}" y="{y}" dominant-baseline="central">{escape(text)}</text>'

    caption = name + ", and the best so far (dashed)," * bool(bests)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" fill="{_INK}" '
        'font-family="sans-serif" font-size="12" text-anchor="middle" stroke-width="2">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<path d="M{_LEFT} {_TOP}v{down}h{across}" fill="none" stroke="{_FAINT}"/>',
        line(costs, f'stroke="{_COST}"'),
        line(bests, f'stroke="{_BEST}" stroke-dasharray="5 4"') if bests else "",
        label(_LEFT / 2, _TOP, f"{high:.9g}"),
        label(_LEFT / 2, _TOP + down, f"{low:.9g}"),
        label(_LEFT + across / 2, height - _BOTTOM / 2, f"{caption} over {last:,} steps"),
    ]
    return "\n".join([*parts, "</svg>\n"])
