"""Where a corpus came from: for messages, and to write it back as its files spell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from slpy.base.arrays import Offsets, offsets_of


@dataclass(frozen=True, eq=False)
class Origin:
    """All that was read, and which part of it a corpus holds."""

    format: str = "python"
    # The format in which its answers are written, unless another is asked for.
    output_format: str = "conllu"
    # [row that was read], its line; and each file's name with its first row.
    lines: Offsets = field(default_factory=lambda: np.empty(0, np.int64))
    files: Sequence[tuple[str, int]] = ()
    # The text that was read, as io/chunk.py has it, with the number of groups in each piece.
    chunks: Sequence[tuple[Any, int]] = ()
    # [row] and [group] of the corpus: their places among those read. None if it holds them all.
    rows: Offsets | None = None
    groups: Offsets | None = None
    # Whether the annotation that was read has been dropped, so that none may be written back.
    is_cleared: bool = False
    # For a piece of a file: whether FEATS occur in it on words with a UPOS (True), and without.
    kinds_with_feats: frozenset[bool] = frozenset()

    def where(self, row: int) -> str:
        row = row if self.rows is None else int(self.rows[row])
        name = next(name for name, first in reversed(self.files) if first <= row)
        return f"{name}:{self.lines[row]}"

    def take(self, rows: Offsets, groups: Offsets) -> "Origin":
        rows = rows if self.rows is None else self.rows[rows]
        groups = groups if self.groups is None else self.groups[groups]
        return replace(self, rows=rows, groups=groups if self.chunks else None)

    @staticmethod
    def join(parts: Sequence["Origin"]) -> "Origin":
        if not all(part.files for part in parts):
            format = "python" if any(part.files for part in parts) else parts[0].format
            return Origin(format, parts[0].output_format)
        n_rows = [len(part.lines) for part in parts]
        n_groups = [sum(size for _, size in part.chunks) for part in parts]
        is_whole = all(part.rows is None for part in parts)
        is_cut = not is_whole and any(n_groups)
        return replace(
            parts[0],
            lines=np.concatenate([part.lines for part in parts]),
            files=[
                (name, start + first)
                for part, start in zip(parts, offsets_of(n_rows).tolist(), strict=False)
                for name, first in part.files
            ],
            chunks=[chunk for part in parts for chunk in part.chunks],
            rows=None if is_whole else _joined([part.rows for part in parts], n_rows),
            groups=_joined([part.groups for part in parts], n_groups) if is_cut else None,
        )


def _joined(places: list[Offsets | None], sizes: list[int]) -> Offsets:
    parts = zip(places, sizes, offsets_of(sizes), strict=False)
    return np.concatenate([start + (np.arange(n) if p is None else p) for p, n, start in parts])
