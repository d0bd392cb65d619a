"""Tagged sentences, and their trees as lists of heads and relations."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.data.checks import checked_heads
from slpy.data.column import BLANK
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import check_same_length
from slpy.data.from_python.conllu_tokens import token_cells
from slpy.data.from_python.sentences import corpus_of_cells
from slpy.data.from_python.token_embeddings import split_embeddings
from slpy.data.kinds import TAG_COLUMNS

_READ = ("form", "lemma", *TAG_COLUMNS)


def tree_corpus(
    sentences: list[list[Any]], tag: str, trees: list[list[Any]] | None = None
) -> Corpus:
    """`tag` names the column for the tag of a (word, tag) pair."""
    sentences, vectors = split_embeddings(sentences)
    tokens = [[_token(item, tag, k) for item in sentence] for k, sentence in enumerate(sentences)]
    names = list(_READ)
    if trees is not None:
        check_same_length(len(sentences), len(trees))
        names += ["head", "deprel"]
        for number, (sentence, tree) in enumerate(zip(tokens, trees, strict=True)):
            if len(sentence) != len(tree):
                raise DataError(f"example {number}: {len(sentence)} words but {len(tree)} heads")
            for token, arc in zip(sentence, tree, strict=True):
                token |= _arc(arc, number)
    corpus = corpus_of_cells(
        {name: [[token.get(name, BLANK) for token in s] for s in tokens] for name in names}
    )
    if corpus.filled("head") and not all(sentences):
        # The corpus leaves empty sentences out, but a message must count them as the caller does.
        as_given = replace(corpus, offsets=offsets_of(list(map(len, sentences))))
        checked_heads(as_given, partial=True)
    return corpus.with_embeddings(vectors) if vectors else corpus


def _token(token: Any, tag: str, number: int) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    if isinstance(token, str):
        cells = {"form": token}
    elif isinstance(token, Mapping):
        cells = token_cells(token, _READ, number)
    elif isinstance(token, tuple | list) and len(token) == 2:
        cells = {"form": token[0], tag: token[1]}
    if "form" not in cells or not all(isinstance(cell, str) for cell in cells.values()):
        raise DataError(
            f"example {number}: a token must be a word, a (word, tag) pair or a dict of strings"
            f" with 'form', not {token!r:.60}"
        )
    return cells


def _arc(arc: Any, number: int) -> dict[str, str]:
    head, relation = arc if isinstance(arc, tuple | list) and len(arc) == 2 else (arc, BLANK)
    is_unknown = head is None or (isinstance(head, str) and head == BLANK)
    if not (is_unknown or isinstance(head, Integral)) or not isinstance(relation, str | None):
        raise DataError(
            f"example {number}: expected a head or a (head, relation) pair, with the head as a"
            f" whole number, not {arc!r:.60}"
        )
    return {"head": BLANK if is_unknown else str(head), "deprel": relation or BLANK}
