"""A pipeline: models of other tasks, each of which annotates what the one before it made."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from slpy.base.state import State, require
from slpy.data.corpus import Answers, Corpus
from slpy.data.kinds import Naming, Unit
from slpy.data.passages import as_text
from slpy.data.schema import Schema
from slpy.tasks.base import Model, tokenised, with_answers
from slpy.tasks.metrics import Evaluation
from slpy.tasks.options import Options
from slpy.tasks.pipeline.options import STAGES, TARGETS, OwnOptions
from slpy.tasks.registry import TASKS
from slpy.tasks.stored import NamedWeights, from_whole_state


class PipelineModel(Model[OwnOptions]):
    """Annotates raw text or sentences. It has only the stages that its treebank could teach."""

    def __init__(self, stages: Mapping[str, Model[Any]]) -> None:
        self.stages = {task: stages[task] for task in STAGES if task in stages}
        self._annotators = [stage for task, stage in self.stages.items() if task != "tok"]
        targets = tuple(name for stage in self._annotators for name in stage.answer_names)
        source = next(filter(None, (stage.schema.embeddings for stage in self._annotators)), None)
        self.schema = Schema(
            Unit.SENTENCE, Naming.CONLLU, ("form",), targets, "form", embeddings=source
        )

    def part_for(self, task: str) -> Model[Any] | None:
        return self if task == self.task else self.stages.get(task)

    def annotate(self, corpus: Corpus, options: OwnOptions | None = None) -> Corpus:
        options = options or self.default_options
        if corpus.unit is Unit.TEXT:
            corpus = tokenised(corpus, self.stages.get("tok"))
        elif not self.keeps_annotation(options):
            corpus = corpus.cleared()
        for stage in self._annotators:
            corpus = stage.annotate(corpus, options.for_stage(stage.task))
        return with_answers(TASKS[self.task], corpus, {})

    def keeps_annotation(self, options: Options) -> bool:
        return bool(getattr(options, "keep_labels", None))

    def decode(self, inputs: Corpus, options: OwnOptions) -> Answers:
        return self.annotate(inputs, options).answers

    def evaluate(self, gold: Corpus, options: OwnOptions) -> Evaluation:
        """From the gold sentences' raw text."""
        from slpy.tasks.pipeline.metrics import compare

        return compare(gold, self.annotate(as_text(gold), options), options)

    @property
    def label_sets(self) -> Mapping[str, Sequence[str]]:
        return self.stages["pos"].label_sets if "pos" in self.stages else {}

    def seen(self, name: str) -> Collection[str]:
        return self._annotators[0].seen(name) if self._annotators else ()

    def strongest(self, count: int, sign: int = 1) -> NamedWeights:
        """The tagger's, as no other stage has names for its weights."""
        tagger = self.stages.get("pos")
        return tagger.strongest(count, sign) if tagger else super().strongest(count, sign)

    def transitions(self, count: int, sign: int = 1) -> NamedWeights:
        return self.stages["pos"].transitions(count, sign) if "pos" in self.stages else {}

    def describe(self) -> dict[str, Any]:
        steps = ["tokenises" if "tok" in self.stages else "tokenises by Unicode's rules"]
        if targets := self.schema.targets:
            steps.append(f"predicts {', '.join(targets).upper()}")
        return {
            "summary": ", and ".join(steps),
            "targets": list(targets),
            "stages": {task: stage.describe() for task, stage in self.stages.items()},
        }

    def state(self) -> State:
        return {task: stage.whole_state() for task, stage in self.stages.items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        require(state and all(task in STAGES and state[task]["task"] == task for task in state))
        stages: dict[str, Any] = {task: from_whole_state(part) for task, part in state.items()}
        model, known = cls(stages), {"form"}
        for stage in model._annotators:
            require(stage.schema.word == "form" and known.issuperset(stage.schema.inputs))
            known.update(stage.answer_names)
        require(known <= {"form", *TARGETS, "deprel"})
        return model


MODEL = PipelineModel
