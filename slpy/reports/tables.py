"""Figures as aligned text."""

from collections.abc import Iterable, Sequence

from slpy.base.printable import printable


def percent(value: float) -> str:
    return f"{100 * value:.2f}"


def score_text(value: float, is_share: bool) -> str:
    """A share as a percentage, and an amount such as a mean cost as it is."""
    return percent(value) if is_share else f"{value:.4f}"


def precision_recall_table(title: str, rows: dict[str, dict[str, float]]) -> str:
    shares = ("precision", "recall", "f1")
    return table(
        [title, *shares, "support"],
        ([name, *(percent(row[s]) for s in shares), row["support"]] for name, row in rows.items()),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], n_names: int = 1) -> str:
    """Lines of aligned columns: `n_names` of text to the left, then numbers to the right."""
    lines = [
        [printable(str(cell)) for cell in row] for row in ([header, *rows] if header else rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if k < n_names else cell.rjust(width)
            for k, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )
