"""Atoms: the runs of characters that are never cut, so that most characters need no score."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy.base.arrays import Ids, Mask, Offsets
from slpy.base.state import State, require, stored_count, stored_strings
from slpy.data.surface import Surface
from slpy.data.tokens import code_points
from slpy.tasks.tokenising import characters as kinds
from slpy.tasks.tokenising.characters import folded, kind_of, script_of
from slpy.tasks.tokenising.pieces import ADDRESS, Pieces

Groups = NDArray[np.uint8]

# Neighbours of one group stay together, except those that stand alone.
_SPACE, _LETTER, _DIGIT, _FLAG, _ALONE, _MARK = range(6)
_GROUPS = {
    kinds.SPACE: _SPACE,
    kinds.DIGIT: _DIGIT,
    kinds.MARK: _MARK,
    **dict.fromkeys(kinds.LETTERS, _LETTER),
}
_JOINER = 0x200D
# A script is written without spaces if tokens end after this share of the letters inside runs.
_UNSPACED_SHARE = 0.02
_TELLING_CUTS = 10
# A run of letters such as "cannot" is two atoms if it was cut there in this share of its uses.
_SPLIT_SHARE = 0.2
_LONGEST_SPLIT = 40


@dataclass(frozen=True)
class Atomiser:
    """An atom is a run of letters or of digits, an address, or any other character with its marks.

    In the `scripts` each letter is an atom, and the runs in `splits` are cut at the given place.
    """

    scripts: frozenset[str] = frozenset()
    splits: dict[str, int] = field(default_factory=dict)

    def atoms(self, text: Surface) -> Pieces:
        codes = code_points(text.text)
        groups = self._groups(codes)
        is_cut = _cuts(codes, groups)
        for first, passage in zip(text.places()[0].tolist(), text.texts, strict=True):
            is_cut[first] = True
            if "://" in passage or "www." in passage or "@" in passage:
                for start, end in (found.span() for found in ADDRESS.finditer(passage)):
                    is_cut[first + start : first + end] = False
                    is_cut[first + start] = is_cut[first + end] = True
        runs = _between(text, is_cut, groups)
        places = np.array([self.splits.get(folded(run), 0) for run in runs.spelled.strings], int)
        if not places.any():
            return runs
        is_cut[runs.starts + places.take(runs.spelled.ids)] = True
        return _between(text, is_cut, groups)

    def extended(self, text: Surface, token_ends: Offsets) -> Self:
        """With the scripts and runs in which these tokens end."""
        codes = code_points(text.text)
        is_letter = Atomiser()._groups(codes) == _LETTER
        is_inner = np.append(is_letter[:-1] & is_letter[1:], False)
        letters, cuts = (
            _by_script(codes[is_inner]),
            _by_script(codes[token_ends - 1][is_inner[token_ends - 1]]),
        )
        scripts = self.scripts.union(
            script
            for script, count in cuts.items()
            if count >= max(_TELLING_CUTS, _UNSPACED_SHARE * letters[script])
        )
        splits = _splits(Atomiser(scripts).atoms(text), token_ends)
        return type(self)(scripts, self.splits | splits)

    def state(self) -> State:
        places = list(self.splits.values())
        return {"scripts": sorted(self.scripts), "runs": list(self.splits), "places": places}

    @classmethod
    def from_state(cls, state: State) -> Self:
        require(isinstance(state["places"], list))
        pairs = zip(stored_strings(state["runs"]), state["places"], strict=True)
        splits = {run: stored_count(place, 1, len(run) - 1) for run, place in pairs}
        return cls(frozenset(stored_strings(state["scripts"])), splits)

    def _groups(self, codes: Ids) -> Groups:
        table = np.zeros(codes.max(initial=0) + 1, np.uint8)
        table[codes] = 1
        used = np.flatnonzero(table)
        table[used] = [self._group(chr(code)) for code in used.tolist()]
        return table.take(codes)

    def _group(self, character: str) -> int:
        group, script = _GROUPS.get(kind_of(character), _ALONE), script_of(character)
        if group == _LETTER and script in self.scripts:
            return _ALONE
        return _FLAG if script == "REGIONAL" else group


def _cuts(codes: Ids, groups: Groups) -> Mask:
    """[character + 1]: whether an atom or white space starts there."""
    is_cut, is_mark = np.ones(len(codes) + 1, np.bool_), groups == _MARK
    bases = groups
    if is_mark.any():
        bases = groups[np.maximum.accumulate(np.where(is_mark, 0, np.arange(len(codes))))]
        bases[is_mark & (bases == _SPACE)] = _MARK
    is_new = (groups[1:] != bases[:-1]) | (groups[1:] == _ALONE)
    is_joined = is_mark[1:] | ((codes[:-1] == _JOINER) & (groups[1:] == _ALONE))
    is_cut[1:-1] = (is_new & ~is_joined) | (groups[:-1] == _SPACE)
    return is_cut


def _between(text: Surface, is_cut: Mask, groups: Groups) -> Pieces:
    is_filled = groups != _SPACE
    starts, lasts = (np.flatnonzero(cuts & is_filled) for cuts in (is_cut[:-1], is_cut[1:]))
    return Pieces.of(text, starts, lasts + 1)


def _by_script(codes: Ids) -> Counter[str]:
    found: Counter[str] = Counter()
    counts = np.bincount(codes)
    for code in np.flatnonzero(counts).tolist():
        found[script_of(chr(code))] += int(counts[code])
    return found


def _splits(runs: Pieces, token_ends: Offsets) -> dict[str, int]:
    words = runs.spelled.map(folded)
    owners = np.maximum(np.searchsorted(runs.starts, token_ends) - 1, 0)
    places = token_ends - runs.starts[owners]
    is_inner = (places > 0) & (token_ends < runs.ends[owners])
    cuts = Counter(
        zip(words.ids[owners[is_inner]].tolist(), places[is_inner].tolist(), strict=True)
    )
    uses = np.bincount(words.ids)
    return {
        words.strings[word]: place
        for (word, place), count in reversed(cuts.most_common())
        if count >= _SPLIT_SHARE * uses[word] and len(words.strings[word]) <= _LONGEST_SPLIT
    }
