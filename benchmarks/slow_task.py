"""`slow_task TRAIN JOBS` trains the tutorial's tagger with a decoder in plain Python.

It prints a digest of the weights.
"""

import sys
from hashlib import sha256
from itertools import chain
from operator import add
from typing import Any

import slpy
from examples.pos_tagger import Tagging, read

_SENTENCES = 600
_PASSES = 2


class SlowTagging(Tagging):
    def best_tags(self, x: list[str], w: Any, bonus: Any) -> list[str]:
        table = w.reshape(-1, len(self.tags))
        first, *rest = (table[self.word_rows(x)] + bonus).tolist()
        arrivals = table[: self.start].T.tolist()
        best = list(map(add, table[self.start].tolist(), first))
        paths = [[tag] for tag in self.tags.names]
        for emission in rest:
            totals = [list(map(add, best, arrival)) for arrival in arrivals]
            sources = [total.index(max(total)) for total in totals]
            best = [total[i] + e for total, i, e in zip(totals, sources, emission, strict=True)]
            paths = [[*paths[i], tag] for i, tag in zip(sources, self.tags.names, strict=True)]
        return paths[best.index(max(best))]


def main(path: str, jobs: str) -> None:
    X, Y = (part[:_SENTENCES] for part in read(path))
    task = SlowTagging(words=slpy.Lexicon(chain(*X)), tags=slpy.Lexicon(chain(*Y)))
    model = slpy.StructuredModel(task, solver="parallel-dcd", epochs=_PASSES, n_jobs=int(jobs))
    print(sha256(model.fit(X, Y).coef_.tobytes()).hexdigest())


if __name__ == "__main__":
    main(*sys.argv[1:])
