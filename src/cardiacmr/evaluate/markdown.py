"""Figures as Markdown tables."""

from collections.abc import Iterable, Sequence
from math import isnan

from cardiacmr.evaluate.metrics import deviation, mean


def figure(value: float, decimals: int) -> str:
    return "-" if isnan(value) else f"{value:z.{decimals}f}"


def spread(values: Sequence[float], decimals: int) -> str:
    """Mean ± standard deviation."""
    return f"{figure(mean(values), decimals)} ± {figure(deviation(values), decimals)}".removesuffix(" ± -")


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A titled table whose columns line up as plain text too; nothing where it has no rows."""
    lines = [[str(cell) for cell in row] for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    text = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
    return f"### {title}\n\n{text}\n" if len(lines) > 2 else ""
