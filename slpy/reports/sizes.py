"""How much was read, for summaries."""

from dataclasses import dataclass

from slpy.data.corpus import Corpus

_UNITS = {"multiclass": ("example",), "rerank": ("list", "candidate")}


@dataclass(frozen=True)
class Size:
    groups: int = 0
    rows: int = 0
    formats: frozenset[str] = frozenset()

    @classmethod
    def of(cls, corpus: Corpus) -> "Size":
        return cls(corpus.n_groups, corpus.n_rows, frozenset([corpus.format]))

    def __add__(self, other: "Size") -> "Size":
        return Size(
            self.groups + other.groups, self.rows + other.rows, self.formats | other.formats
        )

    def text(self, task: str) -> str:
        is_documents = self.formats & {"documents", "table"}
        units = _UNITS.get("multiclass" if is_documents else task, ("sentence", "token"))
        counts = ", ".join(map(counted, (self.groups, self.rows), units))
        return counts + f" ({', '.join(sorted(self.formats))} format)" * bool(self.formats)


def counted(number: int, unit: str) -> str:
    return f"{number:,} {unit}" + ("es" if unit.endswith("s") else "s") * (number != 1)
