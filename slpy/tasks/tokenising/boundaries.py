"""Which gaps between atoms end a token, and which gaps between tokens end a sentence."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from slpy.base.arrays import Doubles, Mask, Offsets
from slpy.base.state import State, require, stored_array
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Trainer
from slpy.tasks.tokenising.characters import DIGIT, KINDS, LETTERS, LOWER, PAUSE, STOP
from slpy.tasks.tokenising.options import TokeniserOptions
from slpy.tasks.tokenising.pieces import CONTEXTS, Hashes, Pieces
from slpy.tasks.tokenising.scorer import Cases, GoldCases, Scorer
from slpy.tasks.tokenising.vocabulary import Keys, Vocabulary, folds_of

# A context that training had fewer times follows the usual rule.
_FEW = 3
# So does one where training broke that rule in no more than this share of the gaps.
_RARE = 0.001
# The longest known word that is looked for, in atoms.
_LONGEST_WORD = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_DISTANCES = np.array([1, 2, 3, 4, 6, 9, 14, 25])
# [context]
_BEFORE, _AFTER, _IS_SPACED = np.unravel_index(np.arange(CONTEXTS), (KINDS, KINDS, 2))


class Marked(NamedTuple):
    """Pieces, with the gaps that are boundaries."""

    pieces: Pieces
    is_end: Mask
    weights: Doubles | None = None


@dataclass(frozen=True, eq=False)
class Boundaries(ABC):
    """Most gaps are settled by their context alone. The rest are scored."""

    name: ClassVar[str]
    defaults: ClassVar[Defaults]
    templates: ClassVar[str]
    own_attributes: ClassVar[tuple[str, ...]]
    # [context]: whether it is a boundary where training does not tell.
    usual: ClassVar[Mask]

    # [context, 2]: how often training had no boundary there, and how often one.
    counts: Offsets
    vocabulary: Vocabulary
    scorer: Scorer

    @classmethod
    def untrained(cls) -> Self:
        scorer = Scorer.untrained(cls.templates, cls.own_attributes)
        return cls(np.zeros((CONTEXTS, 2), np.int64), Vocabulary.empty(), scorer)

    def find(self, pieces: Pieces) -> Mask:
        is_end: Mask = self.usual[pieces.contexts] | pieces.ends_passage
        cases = self._cases(pieces)
        is_end[cases.places] = self.scorer.choose(cases)
        return is_end

    def trained(self, trainer: Trainer, gold: Marked, dev: Marked | None) -> Self:
        cells = (2 * gold.pieces.contexts + gold.is_end)[~gold.pieces.ends_passage]
        counts = self.counts + np.bincount(cells, minlength=2 * CONTEXTS).reshape(-1, 2)
        keys, places = self._words(gold)
        vocabulary = self.vocabulary.extended(keys, folds_of(len(gold.pieces))[places])
        learning = type(self)(counts, vocabulary, self.scorer)
        using = type(self)(counts, vocabulary.whole(), self.scorer)
        cases = learning._gold_cases(gold), using._gold_cases(dev) if dev else None
        scorer = self.scorer.trained(trainer, self.name, self.defaults, *cases)
        return type(self)(counts, using.vocabulary, scorer)

    def state(self) -> State:
        return {"counts": self.counts, "known": self.vocabulary.keys, **self.scorer.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        counts = stored_array(state["counts"], np.int64, (CONTEXTS, 2))
        require((counts >= 0).all())
        scorer = Scorer.from_state(state, cls.own_attributes)
        return cls(counts, Vocabulary.from_state(state["known"]), scorer)

    def _cases(self, pieces: Pieces) -> Cases:
        totals = self.counts.sum(axis=1)
        exceptions = np.where(self.usual, self.counts[:, 0], self.counts[:, 1])
        is_scored = (totals >= _FEW) & (exceptions > _RARE * totals)
        places = np.flatnonzero(is_scored[pieces.contexts] & ~pieces.ends_passage)
        own = np.column_stack([column[places] for column in self._own(pieces)])
        return Cases(pieces, places, own.astype(np.uint32))

    def _gold_cases(self, gold: Marked) -> GoldCases:
        cases = self._cases(gold.pieces)
        return GoldCases(cases, gold.is_end[cases.places], gold.weights)

    @abstractmethod
    def _words(self, gold: Marked) -> tuple[Keys, Offsets]:
        """What goes into the vocabulary, and the piece at which each stands."""

    @abstractmethod
    def _own(self, pieces: Pieces) -> list[Offsets | Hashes]:
        """[piece] for each of `own_attributes`."""


class TokenEnds(Boundaries):
    """Its vocabulary is the tokens. Features tell the longest that end, start and lie at a gap."""

    name = "tokens"
    defaults = TokeniserOptions.defaults[name]
    own_attributes = ("ending", "starting", "across", "pair")
    templates = """
        gap@0, word@0 gap@0, word@1 gap@0, word@-1 gap@-1, word@2 gap@1, form@0, form@1,
        word@0 word@1 gap@0, word@-1 word@0 gap@-1, word@1 word@2 gap@1, word@-1 word@1,
        word@0 word@2, word@-1 word@0 word@1, word@0 word@1 word@2, word@0 word@1 outline@2 gap@1,
        last@0 first@1 gap@0, last@0 first@1 gap@0 gap@1, outline@0, outline@1,
        outline@0 outline@1, outline@-1 outline@0 outline@1, outline@0 outline@1 outline@2,
        outline@-2 outline@-1 outline@0 shape@1, outline@0 outline@1 outline@2 outline@3,
        outline@-1 outline@0 outline@1 outline@2, word@0 outline@1, outline@0 word@1,
        outline@-1 word@0 outline@1, outline@0 word@1 outline@2,
        length@0 outline@0 outline@1, outline@0 outline@1 length@1,
        length@-1 outline@-1 outline@0 shape@1 length@1, length@0 shape@0 outline@1 length@2,
        suf2@0 word@1, suf3@0 word@1, word@0 pre2@1, suf2@-1 word@0, word@1 pre2@2,
        ending gap@0, starting gap@0, across gap@0, ending starting across gap@0, pair gap@0,
        across outline@0 outline@1, ending word@0, starting word@1, ending word@1, starting word@0,
        pair across ending, pair across starting
    """
    usual = (_IS_SPACED == 1) | ~(
        ((_BEFORE == STOP) & (_AFTER == STOP))
        | ((_BEFORE == DIGIT) & np.isin(_AFTER, LETTERS))
        | ((_AFTER == DIGIT) & np.isin(_BEFORE, LETTERS))
    )

    def _words(self, gold: Marked) -> tuple[Keys, Offsets]:
        lasts = np.flatnonzero(gold.is_end)
        firsts = np.append(0, lasts[:-1] + 1)[: len(lasts)]
        runs = [(keys, firsts[lasts - firsts + 1 == size]) for size, keys in _runs(gold.pieces)]
        return np.concatenate([k[at] for k, at in runs]), np.concatenate([at for _, at in runs])

    def _own(self, pieces: Pieces) -> list[Offsets | Hashes]:
        ending, starting, across, is_word = np.zeros((4, len(pieces) + 1), np.int64)
        folds, passages = folds_of(len(pieces)), pieces.passages
        for size, keys in _runs(pieces):
            firsts = np.flatnonzero(self.vocabulary.has(keys, folds[: len(keys)]))
            firsts = firsts[passages[firsts] == passages[firsts + size - 1]]
            ending[firsts + size - 1] = starting[firsts] = size
            for step in range(size - 1):
                across[firsts + step] = size
            is_word[firsts] |= size == 1
        return [ending, starting[1:], across, 2 * is_word[:-1] + is_word[1:]]


class SentenceEnds(Boundaries):
    """Its vocabulary is the forms inside sentences, which tells a name from a first word."""

    name = "sentences"
    defaults = TokeniserOptions.defaults[name]
    own_attributes = ("case", "next_case", "last_case", "since", "until", "since_stop", "to_stop")
    templates = """
        gap@0, word@0, form@1, word@1, word@-1, word@2, word@-2, word@3, word@0 gap@0,
        word@0 form@1, word@-1 word@0, form@1 word@2, word@-1 form@1, word@1 word@2 word@3,
        outline@0, outline@1, outline@0 outline@1, outline@-1 outline@0 outline@1,
        outline@0 outline@1 outline@2, outline@-2 outline@-1 outline@0, outline@1 outline@2,
        outline@1 outline@2 outline@3, last@0 first@1 gap@0, last@0 first@1 gap@0 gap@1,
        first@-1 first@0 first@1 first@2, word@0 first@1, word@0 outline@1, outline@0 form@1,
        word@-1 outline@0 first@1, outline@0 first@1 word@2, length@-1 outline@-1 outline@0,
        length@0 outline@0 first@1, suf2@0, suf3@0 first@1, suf2@-1 last@0, suf3@-1 last@0,
        suf2@1 first@1, case first@1, case first@1 last@0, case outline@0 outline@1,
        case next_case first@1 first@2, last_case case first@0 first@1, since last@0 first@1,
        until last@0 first@1, since_stop last@0 first@1, to_stop last@0 first@1,
        since_stop case first@0 first@1, until outline@1 outline@0
    """
    usual = (_BEFORE == STOP) & (_IS_SPACED == 1) & ~np.isin(_AFTER, (LOWER, STOP, PAUSE))

    def _words(self, gold: Marked) -> tuple[Keys, Offsets]:
        places = np.flatnonzero(~gold.is_end[:-1]) + 1
        return gold.pieces.column("form")[places].astype(np.uint64), places

    def _own(self, pieces: Pieces) -> list[Offsets | Hashes]:
        folds, is_last = folds_of(len(pieces)), pieces.ends_passage
        as_is, lower = (self.vocabulary.has(pieces.column(n), folds) for n in ("form", "word"))
        case = 1 + as_is + 2 * lower
        following = np.roll(case, -1) * ~is_last
        is_stop = is_last | (pieces.column("last") == STOP)
        second = np.roll(following, -1) * ~is_last
        return [following, second, case, *_distances(is_last), *_distances(is_stop)]


def _runs(pieces: Pieces) -> Iterator[tuple[int, Keys]]:
    """For each number of atoms, the key of the run that starts at each."""
    keys = words = pieces.column("word").astype(np.uint64)
    for size in range(1, _LONGEST_WORD + 1):
        yield size, keys
        keys = keys[:-1] * _MULTIPLIER + words[size:]


def _distances(is_marked: Mask) -> tuple[Offsets, Offsets]:
    """Roughly how far each piece is from the marked one before it, and from the one after."""
    places = np.arange(len(is_marked))
    marks = np.concatenate([[-1], np.flatnonzero(is_marked), [len(places)]])
    passed = np.cumsum(is_marked)
    since, until = places - marks[passed - is_marked], marks[passed + 1] - places
    return np.searchsorted(_DISTANCES, since), np.searchsorted(_DISTANCES, until)
