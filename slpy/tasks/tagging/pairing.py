"""Which column of predictions answers which gold column."""

from collections.abc import Mapping, Sequence

from slpy.base.errors import DataError, warn
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.labels import label_key
from slpy.tasks.metrics import check_aligned
from slpy.tasks.tagging.columns import (
    choose_targets,
    is_numbered,
    most_alike,
    tag_columns,
    words_of,
)
from slpy.tasks.tagging.gold import are_alien, warn_of_strays

Pairs = dict[str, tuple[Column, Column]]

# With so many tokens, a tagger that makes no mistake is suspect.
_SUSPECT_TOKENS = 2


def pair_files(gold: Corpus, predicted: Corpus, given: Sequence[str] | None, task: str) -> Pairs:
    if gold.vectors and predicted.n_groups == 1 and predicted.n_rows == gold.n_rows:
        # SVM^hmm writes its labels with no blank lines.
        predicted = Corpus(gold.offsets, predicted.columns, predicted.vectors)
    ours, theirs = words_of(gold), words_of(predicted)
    has_words = not (is_numbered(predicted) and len(predicted.columns) == 1)
    check_aligned(gold, predicted, (ours, theirs) if ours and theirs and has_words else None)
    targets = choose_targets(gold, given, task)
    answers = tag_columns(predicted)
    if is_numbered(predicted) and is_numbered(gold):
        if len(predicted.columns) == len(gold.columns):
            answers[targets[0]] = predicted.columns[targets[0]]
    elif is_numbered(predicted):
        answers = {name: predicted.columns[name] for name in list(predicted.columns)[has_words:]}
    by_name = gold.format == predicted.format == "conllu"
    pairs = pair_columns(
        gold, targets, answers, by_name, f"{predicted.name}: there is", bool(given)
    )
    if by_name and targets[0] not in pairs:
        warn(f"{predicted.name}: column {targets[0]} is all _, so it is not scored")
    for name, (wanted, found) in pairs.items():
        if gold.n_rows >= _SUSPECT_TOKENS and (found.ids_in(wanted.strings) == wanted.ids).all():
            warn(
                f"{predicted.name}: column {name} is identical to the gold one;"
                " it was probably copied, not predicted"
            )
    return pairs


def pair_columns(
    gold: Corpus,
    targets: Sequence[str],
    answers: Mapping[str, Column],
    by_name: bool,
    source: str,
    all_wanted: bool,
) -> Pairs:
    """A target with no answer is left out, unless all are wanted. `source` opens that message."""
    wanted = {name: gold.columns[name] for name in targets}
    if by_name or not answers:
        names = {name: name for name in wanted if name in answers}
    elif len(answers) < len(wanted):
        names = {most_alike(found.strings, wanted): name for name, found in answers.items()}
    else:
        names = {name: most_alike(column.strings, answers) for name, column in wanted.items()}
    if missing := [name for name in wanted if name not in names and (all_wanted or not names)]:
        raise DataError(f"{source} no prediction for column {missing[0]} of {gold.name}")
    pairs = {name: (wanted[name], answers[names[name]]) for name in wanted if name in names}
    if gold.format == "svmlight":
        pairs = {name: (a.map(label_key), b.map(label_key)) for name, (a, b) in pairs.items()}
    for name, (column, found) in pairs.items():
        warn_of_strays(gold, column)
        if name != "feats" and are_alien(column, found.compact().strings):
            warn(
                f"{gold.name}: the labels of column {name} are not among those predicted;"
                " are the tag sets the same?"
            )
    return pairs
