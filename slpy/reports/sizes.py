"""How much was read, for summaries."""

from dataclasses import dataclass

from slpy.base.wording import counted
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit


@dataclass(frozen=True)
class Size:
    groups: int = 0
    rows: int = 0
    formats: frozenset[str] = frozenset()
    unit: Unit = Unit.EXAMPLE

    @classmethod
    def of(cls, corpus: Corpus) -> "Size":
        return cls(corpus.n_groups, corpus.n_rows, frozenset([corpus.format]), corpus.unit)

    def __add__(self, other: "Size") -> "Size":
        formats = self.formats | other.formats
        return Size(self.groups + other.groups, self.rows + other.rows, formats, other.unit)

    def __str__(self) -> str:
        counts = ", ".join(map(counted, (self.groups, self.rows), self.unit.value))
        return counts + f" ({', '.join(sorted(self.formats))} format)" * bool(self.formats)
