"""What a pipeline learns from a treebank, and what its parser reads."""

from collections.abc import Sequence
from dataclasses import replace

from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.data.kinds import Naming
from slpy.data.roles import Roles
from slpy.tasks.pipeline.options import TARGETS


def as_treebank(corpus: Corpus) -> Corpus:
    """The corpus under CoNLL-U's names. A word's only label is its XPOS, as in word/TAG text."""
    if corpus.naming is Naming.NUMBERS and list(corpus.columns) == ["1", "2"] and corpus.words:
        (label,) = corpus.columns.keys() - {corpus.word_column}
        columns = {"form": corpus.words, "xpos": corpus.columns[label]}
        return replace(corpus, columns=columns, naming=Naming.LOOSE, roles=Roles())
    if "form" not in corpus.columns:
        raise DataError(
            f"{corpus.start}: a pipeline cannot tell which columns hold words, tags and trees; give"
            " it CoNLL-U, Penn trees, Malt-TAB or words with one tag each"
        )
    return corpus


def choose_targets(corpus: Corpus, given: Sequence[str] | None, old: Sequence[str]) -> list[str]:
    """`old` are those of the initial model, whose later stages may well read them."""
    if given is None:
        names = {name for name in TARGETS if corpus.filled(name)}
    else:
        names = {"head" if name.lower() == "deprel" else name.lower() for name in given}
        if unknown := sorted(names - {*TARGETS}):
            raise UsageError(
                f"{flag('target')} takes any of {', '.join(TARGETS)}, not {unknown[0]!r}"
            )
        require_filled(corpus, [n for n in TARGETS if n in names], f"{flag('target')} names")
    old = [name for name in old if name in TARGETS]
    require_filled(corpus, old, "the initial model predicts")
    if dropped := [name for name in old if name not in names]:
        raise UsageError(f"the initial model predicts {dropped[0]}, so {flag('target')} must too")
    return [name for name in TARGETS if name in names]


def parser_inputs(given: Sequence[str] | None, targets: Sequence[str]) -> list[str]:
    learned = [name for name in targets if name != "head"]
    if given is None:
        return learned
    if "head" not in targets:
        raise UsageError(f"{flag('use')} has no effect, as no parser is learned")
    names = [name.lower() for name in given if name.lower() != "form"]
    if unknown := [name for name in names if name not in learned]:
        raise UsageError(
            f"the parser cannot use {unknown[0]!r}; {flag('use')} takes any of those that are"
            f" learned before it: {', '.join(['form', *learned])}"
        )
    return names


def require_filled(corpus: Corpus, names: Sequence[str], why: str) -> None:
    for name in names:
        if not corpus.filled(name):
            raise DataError(f"{corpus.start}: column {name}, which {why}, is missing or all _")
