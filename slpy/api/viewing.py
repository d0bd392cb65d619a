"""`slpy.view`: a page, or a picture, of sentences and their errors."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from slpy.api.corpora import listed, read_options
from slpy.base.errors import UsageError
from slpy.base.messages import note
from slpy.base.paths import FilePath
from slpy.base.wording import counted, flag
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus
from slpy.data.kinds import Unit
from slpy.data.rows import Sentence
from slpy.io.output import open_output
from slpy.io.output_kinds import DRAWING, PAGE
from slpy.io.overwriting import Inputs, check_output
from slpy.io.paths import check_read_once
from slpy.io.reading import read
from slpy.io.source import suffix_of
from slpy.reports.view import DEFAULT_LIMIT
from slpy.reports.view.annotation import AnnotatedCorpus
from slpy.reports.view.comparison import Comparison
from slpy.reports.view.page import page
from slpy.reports.view.svg import svg

_OTHER_PICTURES = (".png", ".pdf", ".jpg", ".jpeg", ".gif", ".eps")


def view(
    corpus: Corpus | Sentence,
    path: FilePath,
    *,
    gold: Corpus | Sentence | None = None,
    sentence: int | None = None,
    limit: int | None = None,
) -> None:
    """Draw trees, tags and spans on one HTML page, or one sentence as SVG if `path` ends in .svg.

    corpus: the sentences to draw, or one of them.
    path: the file to write.
    gold: mark the errors against it, and put the sentences with most errors first. It must hold
        the same text, but may split it into other words and sentences.
    sentence: draw only this one, counted from 1 as on the page.
    limit: draw at most so many sentences; 500 unless given, and 0 for all.
    """
    drawn = _checked(corpus, "corpus")
    wanted = None if gold is None else _checked(gold, "gold")
    corpora = [drawn] if wanted is None else [drawn, wanted]
    is_picture = _is_picture(path)
    _check_choice(drawn, is_picture, sentence, limit)
    inputs = Inputs(name for each in corpora for name, _ in each.origin.files)
    check_output(path, DRAWING if is_picture else PAGE, inputs)

    annotation = AnnotatedCorpus(drawn)
    source: AnnotatedCorpus | Comparison = annotation
    order: Sequence[int] = range(drawn.n_groups)
    if wanted is not None:
        source = Comparison(AnnotatedCorpus(wanted), annotation)
        order = source.worst_first().tolist()
    most = DEFAULT_LIMIT if limit is None else limit or None
    chosen = list(order[:most]) if sentence is None else [sentence - 1]
    with open_output(path) as file:
        if is_picture:
            file.write(svg(source.diagram(chosen[0]), standalone=True).encode())
        else:
            file.writelines(piece.encode() for piece in page(source, chosen))
    if limit is None and sentence is None and len(chosen) < len(order):
        note(
            f"{os.fspath(path)}: drew the {'first' if wanted is None else 'worst'} {len(chosen)} of"
            f" {len(order):,} sentences; {flag('limit', 0)} draws all"
        )


def view_files(files: Sequence[str], gold: str | None, output: str, **flags: Any) -> None:
    choice = {name: flags.pop(name) for name in ("sentence", "limit")}
    options = replace(read_options(None, **flags), unit=Unit.SENTENCE, labelled=None)
    paths, gold_paths = listed(files), listed(gold) if gold else []
    check_read_once([*paths, *gold_paths])
    check_output(output, DRAWING if _is_picture(output) else PAGE, Inputs([*paths, *gold_paths]))
    corpus = read(paths, options)
    view(corpus, output, gold=read(gold_paths, options) if gold else None, **choice)


def _checked(given: Corpus | Sentence, name: str) -> Corpus:
    corpus = checked_corpus([given] if isinstance(given, Sentence) else given, name)
    corpus.check_not_empty("draw")
    return corpus


def _is_picture(path: FilePath) -> bool:
    if (suffix := suffix_of(path)) in _OTHER_PICTURES:
        raise UsageError(f"{os.fspath(path)}: cannot draw a {suffix}; name a .html or .svg file")
    return suffix == ".svg"


def _check_choice(corpus: Corpus, is_picture: bool, sentence: Any, limit: Any) -> None:
    size = f"{corpus.name} has {counted(corpus.n_groups, 'sentence')}"
    if limit is not None and not (isinstance(limit, Integral) and int(limit) >= 0):
        raise UsageError(f"{flag('limit')} must be a whole number, not {limit!r}")
    if limit is not None and (sentence is not None or is_picture):
        raise UsageError(f"{flag('limit')} has no effect when one sentence is drawn")
    if sentence is None:
        if is_picture and corpus.n_groups > 1:
            raise UsageError(f"an SVG holds one sentence, and {size}; give {flag('sentence')}")
    elif not (isinstance(sentence, Integral) and 1 <= int(sentence) <= corpus.n_groups):
        raise UsageError(f"{flag('sentence', sentence)} is out of range: {size}, counted from 1")
