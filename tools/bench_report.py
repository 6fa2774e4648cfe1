"""Shows benchmark ratios as a Markdown table and as an SVG bar chart."""
from __future__ import annotations

from dataclasses import dataclass
from statistics import geometric_mean


@dataclass
class Column:
    title: str
    peer: str
    ratios: dict[str, float]

    def with_mean(self) -> dict[str, float]:
        return {**self.ratios, "mean": geometric_mean(self.ratios.values())}

    def cell(self, name: str) -> str:
        """Blank for a benchmark that this column does not measure."""
        ratios = self.with_mean()
        return f"{ratios[name]:.2f}" if name in ratios else ""


def table(columns: list[Column]) -> str:
    rows = [["", *(column.title for column in columns)], ["relative to", *(column.peer for column in columns)]]
    for name in columns[0].with_mean():
        row = [name, *(column.cell(name) for column in columns)]
        rows.append([f"**{cell}**" for cell in row] if name == "mean" else row)
    widths = [max(map(len, cells)) for cells in zip(*rows)]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "".join("| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |\n"
                   for row in rows)


def chart(columns: list[Column]) -> str:
    """One panel of bars for each column, with a line where the peer stands."""
    panel, label, top, pitch = 400, 70, 36, 20
    height = top + pitch * len(columns[0].with_mean()) + 24
    unit = (panel - label - 50) / max(1.0, *(ratio for column in columns for ratio in column.ratios.values()))
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{panel * len(columns)}" height="{height}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    for number, column in enumerate(columns):
        left = number * panel + label
        parts += [f'<text x="{left}" y="22" font-weight="bold">{column.title}, lower is better</text>',
                  f'<path d="M{left + unit:.0f} {top - 4}V{height - 22}" stroke="#bbb"/>',
                  f'<text x="{left + unit:.0f}" y="{height - 8}" text-anchor="middle">{column.peer}</text>']
        for row, (name, ratio) in enumerate(column.with_mean().items()):
            y, colour = top + row * pitch, "#d9730d" if name == "mean" else "#3b6fb6"
            parts += [f'<text x="{left - 6}" y="{y + 12}" text-anchor="end">{name}</text>',
                      f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="15" fill="{colour}"/>',
                      f'<text x="{left + ratio * unit + 4:.0f}" y="{y + 12}">{ratio:.2f}</text>']
    return "\n".join([*parts, "</svg>\n"])
