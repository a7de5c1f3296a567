"""Draws latency against offered load as SVG."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 340, 60, 510, 20, 290
COLOURS = ("#777777", "#0969da", "#bc4c00")


def ticks(most: float) -> list[float]:
    """Round numbers from zero to past `most`."""
    magnitude = 10 ** math.floor(math.log10(most))
    step = next(magnitude * factor for factor in (0.2, 0.5, 1, 2) if most <= 6 * magnitude * factor)
    return [step * index for index in range(math.ceil(most / step) + 1)]


def draw(curves: dict[str, list[tuple[float, float]]]) -> str:
    """Each curve has points of calls a second and milliseconds."""
    across, up = (ticks(max(point[axis] for points in curves.values() for point in points)) for axis in (0, 1))

    def x(rate: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * rate / across[-1])

    def y(milliseconds: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * milliseconds / up[-1])

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12">',
             f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
             f'<text x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 10}" text-anchor="middle">offered load, calls/s</text>',
             f'<text transform="translate(18 {(TOP + BOTTOM) // 2}) rotate(-90)" text-anchor="middle">p99 latency, ms</text>']
    parts += [f'<text x="{x(rate)}" y="{BOTTOM + 18}" text-anchor="middle">{rate:,.0f}</text>' for rate in across]
    for level in up:
        parts += [f'<path d="M{LEFT} {y(level)}H{RIGHT}" stroke="#dddddd"/>',
                  f'<text x="{LEFT - 8}" y="{y(level) + 4}" text-anchor="end">{level:g}</text>']
    for index, ((name, points), colour) in enumerate(zip(curves.items(), COLOURS, strict=True)):
        line = " ".join(f"{x(rate)},{y(milliseconds)}" for rate, milliseconds in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  f'<text x="{RIGHT + 16}" y="{TOP + 60 - 20 * index}" fill="{colour}">{name}</text>']
    return "\n".join([*parts, "</svg>\n"])
