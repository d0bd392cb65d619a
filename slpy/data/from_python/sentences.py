"""Sentences of words, of tuples or of feature dicts, and their labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.data.checks import check_lengths
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import check_same_length, checked_list
from slpy.data.from_python.conllu_tokens import is_conllu_token, token_cells
from slpy.data.from_python.token_embeddings import split_embeddings
from slpy.data.from_python.vectors import sequence_vectors
from slpy.data.kinds import Naming

Sentences = Iterable[Iterable[Any]]


def corpus_of_cells(sentences: Mapping[str, list[list[str]]]) -> Corpus:
    """A corpus from each column's cells, sentence by sentence. Empty sentences are left out."""
    lengths = [len(sentence) for sentence in next(iter(sentences.values()))]
    columns = {
        name: Column.of(cell for sentence in cells for cell in sentence)
        for name, cells in sentences.items()
    }
    return Corpus(offsets_of([length for length in lengths if length]), columns)


def token_lists(X: Sentences) -> list[list[Any]]:
    return [
        checked_list(_tokens(sentence), f"sentence {k}")
        for k, sentence in enumerate(checked_list(X, "X"))
    ]


def _tokens(sentence: Any) -> Any:
    """python-crfsuite's ItemSequence cannot be iterated, but lists its feature dicts."""
    is_item_sequence = hasattr(sentence, "items") and not isinstance(sentence, Iterable)
    return sentence.items() if is_item_sequence else sentence


def label_column(sentences: list[list[Any]], y: Sentences) -> Column:
    return typed_label_column(sentences, y)[0]


def typed_label_column(sentences: list[list[Any]], y: Sentences) -> tuple[Column, bool]:
    """The labels as text, and whether they were integers, beside which `_` is a blank."""
    tags = [
        checked_list(row, f"the labels of sentence {k}")
        for k, row in enumerate(checked_list(y, "y"))
    ]
    check_same_length(len(sentences), len(tags))
    for k, (tokens, row) in enumerate(zip(sentences, tags, strict=True)):
        if len(tokens) != len(row):
            raise DataError(f"sentence {k} has {len(tokens)} tokens but {len(row)} labels")
    kinds = {type(label) for row in tags for label in row}
    if are_integers := any(map(_is_integer, kinds)):
        for k, row in enumerate(tags):
            if odd := [x for x in row if not _is_integer(type(x)) and str(x) != BLANK]:
                raise DataError(f"sentence {k}: the label {odd[0]!r:.40} stands among integers")
        tags = [[x if isinstance(x, str) else str(int(x)) for x in row] for row in tags]
    return Column.of(label for row in _texts(tags, "label") for label in row), are_integers


def _is_integer(kind: type) -> bool:
    return kind is not bool and issubclass(kind, Integral)


def token_corpus(sentences: list[list[Any]], names: Sequence[str]) -> Corpus:
    """The tokens' parts as the named columns. With no names, the tokens are their own features."""
    sentences, vectors = split_embeddings(sentences)
    if not names:
        corpus = sequence_vectors(filter(None, sentences))
    elif are_conllu(sentences):
        corpus = corpus_of_cells({name: _conllu_column(sentences, name) for name in names})
    elif len(names) == 1 and not any(s and isinstance(s[0], tuple) for s in sentences):
        corpus = corpus_of_cells({names[0]: _texts(sentences, "word")})
    else:
        for k, sentence in enumerate(sentences):
            if not all(isinstance(t, tuple | list) and len(t) == len(names) for t in sentence):
                raise DataError(f"sentence {k}: each token must be a tuple of {len(names)} strings")
        corpus = corpus_of_cells(
            {
                name: _texts([[token[k] for token in sentence] for sentence in sentences], "cell")
                for k, name in enumerate(names)
            }
        )
    check_lengths(corpus)
    if vectors:
        corpus = corpus.with_embeddings(vectors)
    is_numbered = bool(names) and names[0].isdigit()
    return replace(corpus, naming=Naming.NUMBERS if is_numbered else Naming.LOOSE)


def are_conllu(sentences: list[list[Any]]) -> bool:
    return all(is_conllu_token(token) for sentence in sentences for token in sentence)


def _conllu_column(sentences: list[list[Any]], name: str) -> list[list[str]]:
    key = "form" if name == "1" else name
    cells = [
        [token_cells(token, [key], k).get(key, BLANK) for token in sentence]
        for k, sentence in enumerate(sentences)
    ]
    return _texts(cells, key)


def _texts(rows: list[list[Any]], what: str) -> list[list[str]]:
    for k, row in enumerate(rows):
        if not set(map(type, row)) <= {str}:
            for cell in row:
                if not isinstance(cell, str):
                    kinds = "a string" + " or an integer" * (what == "label")
                    raise DataError(f"sentence {k}: a {what} must be {kinds}, not {cell!r:.40}")
    return rows
