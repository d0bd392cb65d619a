"""The two choices that a lemmatiser makes, each with its candidates and built-in templates.

A word that training saw with these tags takes one of the lemmas that it had. Any other word takes
one of the scripts that apply to it. The empty template is a bias.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from slpy._ext.features.edit_scripts import EditIndex, text_hashes
from slpy.base.arrays import Offsets, offsets_of, places_in_groups, runs_of
from slpy.data.column import Column
from slpy.tasks.lemmatising.edits import Edit
from slpy.tasks.lemmatising.lexicon import LemmaLexicon
from slpy.tasks.lemmatising.words import Hashes, TaggedWords, hashes_of, mixed

_SUFFIXES = [f"form:suffix{size}" for size in range(1, 7)]
_PREFIXES = [f"form:prefix{size}" for size in range(1, 6)]

SCRIPT_TEMPLATES = [
    # With the edit.
    [
        *("", "tag", "tags", "xpos", "form:lower", "form:initial tag"),
        *_SUFFIXES,
        *_PREFIXES,
        *(f"{piece} tag" for piece in (*_SUFFIXES[:5], *_PREFIXES[:2])),
        *(f"{piece} tags" for piece in _SUFFIXES[:3]),
    ],
    # With the casing.
    [
        *("tag", "form:lower", "form:shape", "form:shape tag", "form:initial tags"),
        *("form:initial is_first", "form:initial is_first tag", "form:initial form:suffix3"),
    ],
    # With the lexicon's evidence for the lemma.
    ["", "tag", "tags", "form:initial tag", "form:shape", *_SUFFIXES[:2]],
]
HOMOGRAPH_TEMPLATES = [
    # With the lemma.
    [
        *("form tags", "form is_first", "form:lower previous:lower", "form:lower next:lower"),
        *("form:lower previous_tag", "form:lower next_tag", "form:lower next:suffix2"),
    ],
    # With its rank by count.
    ["", "tag"],
    # With whether it is the word as it stands.
    ["form:initial is_first", "form:initial previous:initial", "form:initial next:initial"],
]


class Edits:
    """The edits that a model knows."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = list(edits)

    @cached_property
    def index(self) -> EditIndex:
        return EditIndex(self.edits)

    @cached_property
    def codes(self) -> Hashes:
        return text_hashes(["\t".join(edit[:4]) for edit in self.edits])

    def count_matches(self, words: list[str]) -> Offsets:
        """For each edit, how many of the words it applies to."""
        _, found = self.index.candidates(words)
        in_lower_case = found["edit"][found["casing"] // 2 == 0]
        return np.bincount(in_lower_case, minlength=len(self.edits))


class Scripts:
    """The scripts that apply to each word. Word i has candidates `offsets[i]:offsets[i + 1]`."""

    def __init__(self, words: TaggedWords, edits: Edits, lexicon: LemmaLexicon) -> None:
        self.words, self._edits, self._forms = words, edits.edits, words["form"].cells()
        self.offsets, self._found = edits.index.candidates(self._forms)
        self.lemmas: Hashes = np.ascontiguousarray(self._found["lemma"])
        evidence = lexicon.evidence(words, self.offsets, self.lemmas)
        self.codes = [
            edits.codes[self._found["edit"]],
            _codes(self._found["casing"]),
            _codes(evidence),
        ]

    def spelled(self, chosen: Offsets) -> Column:
        found = self._found[chosen]
        scripts = zip(self._forms, found["edit"].tolist(), found["casing"].tolist(), strict=True)
        return Column.of(self._edits[k].apply(form, casing // 2) for form, k, casing in scripts)


class Homographs:
    """The lemmas that each word had in training, as `look_up` finds them; laid out as `Scripts`."""

    def __init__(
        self, words: TaggedWords, starts: Offsets, counts: Offsets, lexicon: LemmaLexicon
    ) -> None:
        self.words, self.offsets = words, offsets_of(counts)
        ranks = places_in_groups(self.offsets) - 1
        self._rivals = lexicon.rivals.take(np.repeat(starts, counts) + ranks).compact()
        self.lemmas = hashes_of(self._rivals)
        is_word = self.lemmas == np.repeat(hashes_of(words["form"]), counts)
        self.codes = [self.lemmas, _codes(ranks), _codes(is_word.astype(np.int64))]

    def spelled(self, chosen: Offsets) -> Column:
        return self._rivals.take(chosen)


def right_candidates(candidates: Scripts | Homographs, lemmas: Column) -> Offsets:
    """For each word, the candidate that gives its lemma, or -1."""
    offsets = candidates.offsets
    found = np.flatnonzero(candidates.lemmas == np.repeat(hashes_of(lemmas), np.diff(offsets)))
    right = np.full(len(offsets) - 1, -1)
    right[runs_of(offsets, found)] = found
    return right


def _codes(numbers: Offsets) -> Hashes:
    every = np.arange(numbers.max(initial=0) + 1, dtype=np.uint64)
    return mixed(every, every)[numbers]
