"""The one table of tasks. The CLI's help reads it, so it imports no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from slpy.base.errors import UsageError
from slpy.base.wording import flag
from slpy.data.kinds import CHOSEN, LABEL, Annotation, Unit
from slpy.io.registry import FORMATS, OUTPUT_FORMATS, TABLE, formats_for
from slpy.learn.settings import SOLVERS
from slpy.tasks.lemmatising.options import LemmatizerOptions
from slpy.tasks.multiclass.options import ClassifierOptions
from slpy.tasks.options import Options
from slpy.tasks.parsing.options import ParserOptions
from slpy.tasks.pipeline.options import PipelineOptions
from slpy.tasks.reranking.options import RerankerOptions
from slpy.tasks.tagging.options import SeqOptions, TaggerOptions
from slpy.tasks.tokenising.options import TokeniserOptions


@dataclass(frozen=True)
class TaskEntry:
    """What is known of a task without importing it."""

    name: str
    summary: str
    # Its folder in slpy.tasks, which has `model.MODEL`, `training.train` and `metrics.compare`.
    folder: str
    # Its class in `slpy`.
    estimator: str
    options: type[Options]
    unit: Unit
    # Of the files in the help's examples.
    extension: str
    commands: tuple[str, ...] = ("train", "predict", "evaluate", "tune")
    learns: Annotation = Annotation.LABELS
    # What its problems can do, of all that an `Objective` may need.
    offers: tuple[str, ...] = ("decodes_with_loss",)
    # The values of C that `tune` tries.
    grid: tuple[float, ...] = (0.003, 0.01, 0.03, 0.1, 0.3, 1)
    # Whether it reads a column file as Malt-TAB. With None, if the file has a column of heads.
    malt_tab: bool | None = None
    # By input format, the format of its answers, where that is not the input's usual one.
    outputs: Mapping[str, str] = field(default_factory=dict)
    # The column that gets the answers for a target which is none of CoNLL-U's.
    answer_column: str = LABEL
    # Whether `predict` takes all but CoNLL-U for raw text, though the task is on sentences.
    expects_raw: bool = False

    def part(self, name: str) -> Any:
        return resolve_name(f"slpy.tasks.{self.folder}.{name}")

    def input_formats(self, labelled: bool) -> list[str]:
        """Those that it can answer, or if `labelled`, learn from."""
        takes_vectors = self.learns is Annotation.LABELS
        return [
            name
            for name in formats_for(self.unit)
            if (takes_vectors or not TABLE[name].has_vectors)
            and (not labelled or TABLE[name].holds & self.learns)
        ]

    @property
    def solvers(self) -> list[str]:
        return [name for name, x in SOLVERS.items() if x.objective.needs in (None, *self.offers)]

    def grid_for(self, solver: str) -> tuple[float, ...]:
        return CRF_GRID if solver == "crf" else self.grid

    def check_solver(self, solver: str) -> None:
        if solver not in self.solvers:
            able = [task.name for task in TASKS.values() if solver in task.solvers]
            raise UsageError(
                f"{flag('solver', solver)} is for {', '.join(able)}; {self.name} takes"
                f" {', '.join(self.solvers)}"
            )

    @property
    def output_formats(self) -> list[str]:
        if self.unit in (Unit.EXAMPLE, Unit.LIST):
            return ["jsonl"]
        return [name for name, room in OUTPUT_FORMATS.items() if self.learns in room]


TUNING_FOLDS = 5
JACKKNIFE_FOLDS = 10
# The log loss wants a larger C than the SVM.
CRF_GRID = (0.1, 0.3, 1, 3, 10, 30, 100)
# The best C varies widely with the number of features and the noise.
_WIDE_GRID = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)

_WITH_MARGINALS = (*TaskEntry.offers, "has_marginals")

_ENTRIES = (
    TaskEntry(
        "pipeline",
        "From raw text to words with tags, lemmas and trees.",
        "pipeline",
        "Pipeline",
        PipelineOptions,
        Unit.SENTENCE,
        "conllu",
        commands=("train", "predict", "evaluate"),
        learns=Annotation.ALL,
        outputs=dict.fromkeys(FORMATS, "conllu"),
        expects_raw=True,
    ),
    TaskEntry(
        "tok",
        "Sentences, tokens and multiword tokens from raw text.",
        "tokenising",
        "Tokenizer",
        TokeniserOptions,
        Unit.TEXT,
        "conllu",
        learns=Annotation.TOKENS,
    ),
    TaskEntry(
        "pos",
        "Part-of-speech and morphological tagging.",
        "tagging",
        "Tagger",
        TaggerOptions,
        Unit.SENTENCE,
        "conllu",
        commands=(*TaskEntry.commands, "jackknife"),
        offers=_WITH_MARGINALS,
        answer_column="xpos",
    ),
    TaskEntry(
        "seq",
        "Sequence labelling: chunks, entities, your own features.",
        "tagging",
        "Tagger",
        SeqOptions,
        Unit.SENTENCE,
        "txt",
        offers=_WITH_MARGINALS,
        malt_tab=False,
        outputs={"text": "columns", "raw": "columns", "raw-lines": "columns"},
    ),
    TaskEntry(
        "lemma",
        "Lemmatising: each word's dictionary form.",
        "lemmatising",
        "Lemmatizer",
        LemmatizerOptions,
        Unit.SENTENCE,
        "conllu",
        learns=Annotation.LEMMAS,
        outputs=dict.fromkeys(("text", "columns", "slash", "two-line", "ptb", "ptb-pos"), "conllu"),
    ),
    TaskEntry(
        "dep",
        "Labelled dependency parsing.",
        "parsing",
        "Parser",
        ParserOptions,
        Unit.SENTENCE,
        "conllu",
        learns=Annotation.TREES,
        grid=(0.001, 0.003, 0.01, 0.03),
        malt_tab=True,
        outputs={"slash": "conllu", "two-line": "conllu"},
    ),
    TaskEntry(
        "multiclass",
        "Cost-sensitive classification of vectors or documents.",
        "multiclass",
        "Classifier",
        ClassifierOptions,
        Unit.EXAMPLE,
        "tsv",
        offers=_WITH_MARGINALS,
        grid=_WIDE_GRID,
    ),
    TaskEntry(
        "rerank",
        "Choosing the best of n candidates.",
        "reranking",
        "Reranker",
        RerankerOptions,
        Unit.LIST,
        "nbest",
        grid=_WIDE_GRID,
        answer_column=CHOSEN,
    ),
)
TASKS = {entry.name: entry for entry in _ENTRIES}
# A user's own structure, which has no commands.
CUSTOM = "custom"


def task_entry(name: str) -> TaskEntry:
    if name not in TASKS:
        raise UsageError(f"task must be one of {', '.join(TASKS)}, not {name!r}")
    return TASKS[name]
