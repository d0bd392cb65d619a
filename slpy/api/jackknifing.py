"""`slpy.jackknife`: training data with realistic mistakes, for the next model in a pipeline."""

from dataclasses import replace
from functools import partial
from typing import Any

from slpy.api.estimators.built_in import BuiltIn
from slpy.api.training import TrainingFiles
from slpy.base.errors import DataError
from slpy.base.messages import note, printing_notes
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.corpus import Answers, Corpus
from slpy.data.folds import Folds
from slpy.data.from_python.arguments import checked_corpus
from slpy.data.schema import as_unit
from slpy.io.output import check_writable, open_output
from slpy.io.output_kinds import data_kind
from slpy.io.overwriting import Inputs, check_output
from slpy.io.writing import render, usual_format
from slpy.parallel.executor import Executor
from slpy.tasks.base import TrainingData, with_answers
from slpy.tasks.registry import JACKKNIFE_FOLDS, TaskEntry
from slpy.tasks.training import Recipe

_TRIAL_SENTENCES = 20


def jackknife(
    estimator: BuiltIn[Any],
    corpus: Corpus,
    *,
    folds: int | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Corpus:
    """Return the corpus with each of its parts annotated by a model trained on the others.

    estimator: only its keywords count. It need not be trained, and does not change.
    corpus: the labelled data to train on and to annotate.
    folds: the number of parts, by default 10. Each is a run of adjacent sentences.
    n_jobs, scheduler: trainings side by side, on this machine or on a Dask cluster.
    """
    executor = Executor(estimator.n_jobs if n_jobs is None and not scheduler else n_jobs, scheduler)
    corpus, count = checked_corpus(corpus, "corpus"), JACKKNIFE_FOLDS if folds is None else folds
    parts: list[Answers] = []
    with printing_notes(estimator.verbose):
        recipe = estimator._part_recipe(corpus, False, None)
        split = Folds.in_order(as_unit(corpus, recipe.task.unit), count)
        data = TrainingData(split.corpus)
        corpus = recipe.encoded(data, executor.local_processes, estimator.verbose).corpus
        split = replace(split, corpus=corpus)
        with executor.map(partial(_answers, recipe, split), range(count)) as outcomes:
            for fold, outcome in enumerate(outcomes):
                outcome.repeat_warnings()
                parts.append(outcome.value())
                note(f"annotated fold {fold + 1} of {count}: {', '.join(parts[-1])}")
    if any(part.keys() != parts[0].keys() for part in parts):
        raise DataError(
            f"{corpus.name}: a column is filled in one fold only; name the others with"
            f" {flag('target')}"
        )
    answers = {name: Column.join([part[name] for part in parts]) for name in parts[0]}
    return with_answers(recipe.task, corpus, answers)


def jackknife_files(
    task: TaskEntry, files: tuple[str, ...], output: str, output_format: str | None, **flags: Any
) -> None:
    how = {name: flags.pop(name) for name in ("folds", "n_jobs", "scheduler")}
    run = TrainingFiles(task, files, flags)
    check_writable(output)
    corpus, _ = run.read()
    corpus.check_not_empty("train on")
    # Made-up tags show what the output will look like. No input may be replaced: its gold tags
    # would be lost.
    start = corpus[:_TRIAL_SENTENCES]
    targets = task.part("columns:choose_targets")(corpus, run.options)
    trial = with_answers(task, start, dict.fromkeys(targets, Column.repeat("X", start.n_rows)))
    kind = data_kind(output_format or usual_format(trial), render(trial, output_format))
    check_output(output, kind, Inputs(run.inputs))
    retagged = jackknife(run.estimator.set_params(n_jobs=None), corpus, **how)
    with open_output(output) as file:
        file.write(render(retagged, output_format))


def _answers(recipe: Recipe, folds: Folds, fold: int) -> Answers:
    return recipe.train(TrainingData(folds.rest(fold))).predict(folds.held_out(fold))
