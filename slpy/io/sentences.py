"""Writers that lay sentences out anew, whatever format they were read from."""

import re
from collections.abc import Collection
from itertools import count

import numpy as np

from slpy.base.arrays import Mask, Offsets, first_true, places_in_groups
from slpy.base.errors import DataError
from slpy.base.printable import quote
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Answers, Corpus, with_attributes
from slpy.data.kinds import CONLLU_COLUMNS
from slpy.data.misc import key_of
from slpy.io import confidences
from slpy.io.slices import Slices, endings, weave
from slpy.io.spacing import OPENING_COMMENTS, Tokens, merged

_SENT_ID = re.compile(rb"\n# sent_id = \d+")
_TREE = ("head", "deprel")


def write_conllu(corpus: Corpus, answers: Answers, sentences_before: int = 0) -> bytes:
    columns = _named_columns(corpus, answers)
    columns |= conllu_answers(corpus, answers, columns.get("misc"))
    if "head" in answers and "deprel" not in answers:
        columns.pop("deprel", None)
    check_cells(corpus, columns, "conllu")
    places = places_in_groups(corpus.offsets)
    words = Slices.of(columns["form"])
    parts: list[Slices | bytes]
    if corpus.spelling and corpus.n_rows:
        tokens = Tokens(corpus.surface)
        misc = tokens.misc()
        openings = Slices.of(Column(corpus.surface.opens, OPENING_COMMENTS))
        comments = _comments(corpus, tokens.texts(), sentences_before, openings)
        parts = [comments.only(places == 1), _range_lines(tokens, misc, places)]
        columns["misc"] = _word_misc(tokens, misc, columns.get("misc"))
    else:
        texts = weave(words, endings(corpus.offsets, " ", "")).merge(corpus.offsets)
        parts = [_comments(corpus, texts, sentences_before).only(places == 1)]
    parts.append(_decimals(places))
    between = b"\t"
    for name in CONLLU_COLUMNS:
        if name in columns:
            parts += [between, words if name == "form" else Slices.of(columns[name])]
        between = b"\t" if name in columns else between + b"_\t"
    return weave(*parts, between[:-1], endings(corpus.offsets, "\n", "\n\n")).data


def write_columns(corpus: Corpus, answers: Answers) -> bytes:
    """The word and the answers; trees as Malt-TAB. For vectors, the answers alone."""
    answers, sure = confidences.split(answers)
    if corpus.vectors:
        columns = dict(answers)
    elif answers and "head" not in answers:
        columns = {"form": words_of(corpus), **answers}
    else:
        columns = _malt_tab(corpus, answers)
    check_cells(corpus, columns, "columns")
    cells = [*columns.values(), *sure.values()]
    parts = [part for column in cells for part in (b"\t", Slices.of(column))]
    return weave(*parts[1:], endings(corpus.offsets, "\n", "\n\n")).data


def write_slash(corpus: Corpus, answers: Answers) -> bytes:
    words, tags = words_of(corpus), required_tags(corpus, answers)
    check_cells(corpus, {"form": words}, "slash", " ")
    check_cells(corpus, {"tag": tags}, "slash", " /|")
    return weave(Slices.of(words), b"/", Slices.of(tags), endings(corpus.offsets, " ", "\n")).data


def words_of(corpus: Corpus) -> Column:
    return corpus.columns[corpus.word_column]


def conllu_answers(
    corpus: Corpus, answers: Answers, misc: Column | None, names: Collection[str] = CONLLU_COLUMNS
) -> dict[str, Column]:
    """Attributes join those of `misc`, and labels of no column among `names` go to XPOS."""
    attributes = {name: new for name, new in answers.items() if key_of(name)}
    others = (item for item in answers.items() if item[0] not in attributes)
    columns = {name if name in names else "xpos": new for name, new in others}
    if attributes:
        check_cells(corpus, attributes, "an attribute of MISC", "|")
        columns["misc"] = with_attributes(columns.get("misc", misc), attributes)
    return columns


def check_cells(corpus: Corpus, columns: Answers, format: str, forbidden: str = "") -> None:
    """Refuse text that would not be read back as the one cell that it is."""
    separator = re.compile(f"[\t\n{forbidden}]")
    for name, column in columns.items():
        if "" not in column.strings and not separator.search("".join(column.strings)):
            continue
        row = first_true(column.matches(lambda cell: not cell or bool(separator.search(cell))))
        if row is not None:
            raise _unwritable(corpus, row, name, column, format)


def _unwritable(corpus: Corpus, row: int, name: str, column: Column, format: str) -> DataError:
    return DataError(
        f"{corpus.where(row)}: the {'word' if name == 'form' else 'label'} "
        f"{quote(column.cell(row))} cannot be written as {format};"
        f" choose another {flag('output_format')}"
    )


def _named_columns(corpus: Corpus, answers: Answers) -> dict[str, Column]:
    """The input under CoNLL-U's names. A column file's tag is by default its last column."""
    if "form" in corpus.columns:
        label = corpus.roles.label
        return dict(corpus.columns) | (
            {"xpos": corpus.columns[label]} if label and not answers else {}
        )
    named = {"form": words_of(corpus)}
    if len(corpus.columns) > 1 and not answers:
        named["xpos"] = corpus.columns[corpus.roles.label or str(len(corpus.columns))]
    return named


def _tags(corpus: Corpus, answers: Answers) -> Column | None:
    """The one tag column for a format that has room for one."""
    new = {name: column for name, column in answers.items() if name not in _TREE}
    if "xpos" in new and "xpos" in corpus.columns and "upos" not in corpus.columns:
        return new["xpos"]
    if new:
        return next(iter(new.values()))
    old = _named_columns(corpus, {})
    return next((old[n] for n in ("upos", "xpos") if n in old and old[n].is_filled()), None)


def required_tags(corpus: Corpus, answers: Answers) -> Column:
    tags = _tags(corpus, answers)
    if tags is None and corpus.n_rows:
        remedy = flag("output_format", "text")
        raise DataError(f"{corpus.where(0)}: there are no tags to write; try {remedy}")
    return tags or words_of(corpus)


def _malt_tab(corpus: Corpus, answers: Answers) -> dict[str, Column]:
    columns = {"form": words_of(corpus)}
    tree = answers or corpus.columns
    has_tree = "head" in tree and tree["head"].is_filled()
    if tags := _tags(corpus, answers):
        columns["tag"] = tags
    elif has_tree:
        columns["tag"] = Column.repeat(BLANK, corpus.n_rows)
    if has_tree:
        columns |= {name: tree[name] for name in _TREE if name in tree and tree[name].is_filled()}
    return columns


def as_lines(corpus: Corpus, column: Column, format: str, at_tabs: Mask | bool = False) -> Slices:
    """A line for each sentence, with tabs between the cells if any of them holds a space."""
    check_cells(corpus, {"form": column}, format)
    starts, lengths = corpus.offsets[:-1], np.diff(corpus.offsets)
    spaced = column.matches(lambda cell: " " in cell)
    if (group := first_true(spaced[starts] & (lengths == 1))) is not None:
        raise _unwritable(corpus, int(starts[group]), "form", column, format)
    tabbed = np.logical_or.reduceat(spaced, starts) | at_tabs
    ids = np.repeat(tabbed, lengths).astype(np.int32)
    ids[corpus.offsets[1:] - 1] = 2
    separators = Slices.of(Column(ids, [" ", "\t", "\n"]))
    return weave(Slices.of(column), separators).merge(corpus.offsets)


def _comments(
    corpus: Corpus, texts: Slices, sentences_before: int, openings: Slices | bytes = b""
) -> Slices:
    """For each word, the comment lines of its sentence."""
    groups = np.arange(corpus.n_groups)
    ids = _decimals(groups + sentences_before + 1)
    comments = weave(openings, b"# sent_id = ", ids, b"\n# text = ", texts, b"\n")
    return comments.take(np.repeat(groups, np.diff(corpus.offsets)))


def renumbered(conllu: bytes, sentences_before: int) -> bytes:
    """What `write_conllu` numbered from 1, for when the sentences before it have been counted."""
    numbers = count(sentences_before + 1)
    return _SENT_ID.sub(lambda _: b"\n# sent_id = %d" % next(numbers), b"\n" + conllu)[1:]


def _range_lines(tokens: Tokens, misc: Column, places: Offsets) -> Slices:
    """For each word, the line of the multiword token that it opens, if any."""
    chosen = np.flatnonzero(np.diff(tokens.words) > 1)
    firsts, lasts = tokens.words[chosen], tokens.words[chosen + 1] - 1
    ids = _decimals(places[firsts]), b"-", _decimals(places[lasts])
    form, cell = (Slices.of(column.take(chosen).compact()) for column in (tokens.forms, misc))
    lines = weave(*ids, b"\t", form, b"\t_" * 7 + b"\t", cell, b"\n")
    starts, ends = np.zeros((2, len(places)), np.int64)
    starts[firsts], ends[firsts] = lines.starts, lines.ends
    return Slices(lines.data, starts, ends)


def _word_misc(tokens: Tokens, misc: Column, own: Column | None) -> Column:
    """The white space after a multiword token is on its own line."""
    sizes = np.diff(tokens.words)
    ids = np.repeat(np.where(sizes == 1, misc.ids + 1, 0), sizes).astype(np.int32)
    spacing = Column(ids, [BLANK, *misc.strings])
    return spacing if own is None else Column.verbatim(map(merged, own.cells(), spacing.cells()))


def _decimals(numbers: Offsets) -> Slices:
    low, high = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    strings = list(map(str, range(low, high + 1)))
    return Slices.of(Column((numbers - low).astype(np.int32), strings))
