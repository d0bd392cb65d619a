"""What kind of corpus a file holds. The CLI's help reads this, so it imports no NumPy."""

from enum import Enum, Flag, auto


class Unit(Enum):
    """What a group of rows is. The value names it, and its rows, in messages."""

    SENTENCE = ("sentence", "token")
    # A document, a table's row or a vector: a group of one row.
    EXAMPLE = ("example",)
    LIST = ("list", "candidate")
    # A paragraph or a line that is not yet tokenised: a group of one row.
    TEXT = ("passage",)


class Annotation(Flag):
    """What a task learns, or a format has room for."""

    NONE = 0
    # Where the tokens and sentences of running text end.
    TOKENS = auto()
    # Tags, classes and the scores of candidates.
    LABELS = auto()
    LEMMAS = auto()
    TREES = auto()
    ALL = TOKENS | LABELS | LEMMAS | TREES


class Naming(Enum):
    """How far the names of columns say what the columns hold."""

    # Each of CoNLL-U's columns holds what its name says.
    CONLLU = "conllu"
    # The words are `form` and a document is `text`. A tag of any kind is `xpos` or `label`.
    LOOSE = "loose"
    # A column file's columns are 1, 2, 3 and so on.
    NUMBERS = "numbers"
    # A table's header names them.
    HEADER = "header"


CONLLU_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
TAG_COLUMNS = ("upos", "xpos", "feats")
LABEL = "label"
# A table's column of answers.
PREDICTED = "predicted"
# 1 for the candidate that a reranker chose, and 0 for the others.
CHOSEN = "chosen"
