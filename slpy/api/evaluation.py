"""`slpy.evaluate`: scores for predictions, or for a model, against gold annotation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slpy.api.corpora import READING_FLAGS, listed, read_options
from slpy.api.estimators.base import load
from slpy.api.estimators.built_in import BuiltIn
from slpy.base.errors import UsageError
from slpy.base.paths import FilePath
from slpy.base.wording import either, flag
from slpy.data.confidence import are_probabilities
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus
from slpy.data.kinds import CHOSEN, TAG_COLUMNS, Naming, Unit
from slpy.data.schema import as_unit
from slpy.io.output import is_stream, write_report
from slpy.io.output_kinds import REPORT
from slpy.io.overwriting import Inputs, check_output
from slpy.io.paths import check_read_once
from slpy.io.reading import read
from slpy.tasks.base import answers_format
from slpy.tasks.bootstrap import compare_scores
from slpy.tasks.metrics import Evaluation
from slpy.tasks.registry import TASKS, TaskEntry, task_entry

_PAIR_OR_MODEL = either(
    "give two files, GOLD and PREDICTED, or -m MODEL and gold files",
    "give either predicted or model",
)


def evaluate(
    gold: Corpus,
    predicted: Corpus | None = None,
    *,
    model: BuiltIn[Any] | FilePath | None = None,
    task: str | None = None,
    compare: Corpus | None = None,
    seed: int | None = None,
    **options: Any,
) -> Evaluation:
    """Score predictions against gold answers, and return an `Evaluation`.

    gold, predicted: the two corpora.
    model: in place of `predicted`, a trained estimator or its file, to run on the gold corpus.
    task: by default all that was predicted is scored: tags and trees, classes, or choices. What
        a pipeline made, or was tokenised anew, gets the CoNLL 2018 table.
    compare, seed: test the difference from other predictions by a paired bootstrap.
    options: the task's flags of `evaluate`, such as `target`, `punct` or `costs`.
    """
    gold = checked_corpus(gold, "gold")
    if seed is not None and compare is None:
        raise UsageError(f"{flag('seed')} has no effect without {flag('compare')}")
    if model is not None and predicted is None:
        _refuse({"compare": compare}, f"with {flag('model')}; it is for predictions")
        estimator: BuiltIn[Any] = model if isinstance(model, BuiltIn) else load(model, task)
        return estimator._evaluate(gold, **options)
    if predicted is None and model is None and task == "seq":
        strict = options.pop("strict", None)
        _refuse({"compare": compare, **options}, "on one file, whose last two columns are scored")
        scores: Evaluation = TASKS[task].part("metrics:compare_last_columns")(
            _without_confidences(gold), strict
        )
        return scores
    if predicted is None or model is not None:
        raise UsageError(_PAIR_OR_MODEL)
    predicted = checked_corpus(predicted, "predicted")
    tasks = [task_entry(task)] if task else _predicted_tasks(gold, predicted)
    scores = _compared(tasks, gold, predicted, options)
    if compare is None:
        return scores
    other = _compared(tasks, gold, checked_corpus(compare, "compare"), options)
    return compare_scores(scores, other, compare.name, seed or 0)


def evaluate_files(
    task: TaskEntry,
    files: Sequence[str],
    model: str | None,
    output: str,
    as_json: bool,
    verbose: bool = False,
    **flags: Any,
) -> None:
    compare, seed = flags.pop("compare"), flags.pop("seed")
    of_gold = {name: flags.pop(name, None) for name in READING_FLAGS}
    of_predicted = {name: flags.pop(name) for name in ("predicted_format", "predicted_encoding")}
    options, is_pair = task.options(**flags), model is None and len(files) == 2
    gold_files = listed(files[:1] if is_pair else files)
    others = [
        *(files[1:] if is_pair else ()),
        *filter(None, [model, compare]),
        *(path for _, path in options.files),
    ]
    check_read_once([*gold_files, *others])
    for name, path in options.files:
        if compare is not None and is_stream(path):
            raise UsageError(
                f"{flag(name)} is read twice under --compare, so it must be a plain file"
            )
    if not is_pair:
        if model is None and (task.name != "seq" or len(files) > 1):
            raise UsageError(_PAIR_OR_MODEL)
        _refuse({**of_predicted, "compare": compare}, "with -m or one file; it is for predictions")
    check_output(output, REPORT, Inputs([*gold_files, *others]))
    estimator = None if model is None else load(model, task.name).set_params(verbose=verbose)
    reading = read_options(task.name, options, estimator and estimator.model_, **of_gold)
    gold, predicted, other = read(gold_files, reading), None, None
    if is_pair:
        expected = answers_format(task, gold)
        # Bare labels show no format, and a gold format in doubt leaves its answers so too.
        is_known = expected in ("labels", reading.format) or gold.vectors is not None
        reading = replace(
            reading,
            format=of_predicted["predicted_format"] or (expected if is_known else None),
            encoding=of_predicted["predicted_encoding"] or "utf-8",
            preferred=expected,
            prefix="predicted_",
        )
        predicted = read(listed(files[1]), reading)
        other = None if compare is None else read(listed(compare), reading)
    scores = evaluate(
        gold, predicted, model=estimator, task=task.name, compare=other, seed=seed, **flags
    )
    write_report(output, scores if as_json else scores.text)


def _refuse(options: dict[str, Any], why: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise UsageError(f"{flag(name)} has no effect {why}")


def _without_confidences(corpus: Corpus) -> Corpus:
    """Where columns go by number, the answers are the last ones but for their probabilities."""
    names = list(corpus.columns)
    while len(names) > 1 and names[-1].isdigit():
        if not are_probabilities(corpus.columns[names[-1]].strings):
            break
        names.pop()
    if len(names) == len(corpus.columns):
        return corpus
    return replace(corpus, columns={name: corpus.columns[name] for name in names})


def _predicted_tasks(gold: Corpus, predicted: Corpus) -> list[TaskEntry]:
    """In the order in which they annotate. Of a file, all that both corpora have counts."""
    if CHOSEN in predicted.answers or gold.unit is Unit.LIST:
        return [TASKS["rerank"]]
    if Unit.EXAMPLE in (gold.unit, predicted.unit):
        return [TASKS["multiclass"]]
    if predicted.origin.is_cleared or _is_tokenised_anew(gold, predicted):
        is_annotated = any(map(predicted.filled, (*TAG_COLUMNS, "lemma", "head")))
        return [TASKS["pipeline" if is_annotated else "tok"]]
    names = {*predicted.answers} or {
        n for n in (*TAG_COLUMNS, "lemma", "head") if gold.filled(n) and predicted.filled(n)
    }
    tagger = TASKS["seq" if gold.naming is Naming.NUMBERS else "pos"]
    later = [TASKS[task] for task, name in (("lemma", "lemma"), ("dep", "head")) if name in names]
    return [tagger] * bool(names - {"lemma", "head", "deprel"} or not names) + later


def _is_tokenised_anew(gold: Corpus, predicted: Corpus) -> bool:
    if not gold.naming is predicted.naming is Naming.CONLLU or predicted.unit is Unit.TEXT:
        return False
    return predicted.format in ("raw", "raw-lines") or not np.array_equal(
        gold.offsets, predicted.offsets
    )


def _compared(
    tasks: list[TaskEntry], gold: Corpus, predicted: Corpus, options: dict[str, Any]
) -> Evaluation:
    """Each option goes to the tasks that take it. The last task gives the main score."""
    takers = {f.name: task for task in tasks for f in task.options.fields_for("evaluate")}
    parts, predicted = [], _without_confidences(predicted)
    for task in tasks:
        own = {name: x for name, x in options.items() if takers.get(name, task) is task}
        checked = task.options.given_to("evaluate", **own)
        parts.append(task.part("metrics:compare")(as_unit(gold, task.unit), predicted, checked))
    return Evaluation(
        {name: figure for part in parts for name, figure in part.items()},
        "\n\n".join(part.text for part in parts),
        {name: ratio for part in reversed(parts) for name, ratio in part.ratios.items()},
        parts[-1].higher_is_better,
    )
