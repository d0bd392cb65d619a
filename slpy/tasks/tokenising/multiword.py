"""Multiword tokens: the rules that could turn a token into words, and the choice among them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from slpy.base.arrays import Doubles, Ids, Offsets, offsets_of, run_members
from slpy.base.state import State, require, stored_strings
from slpy.data.tokens import as_form
from slpy.learn.trainer import Trainer
from slpy.tasks.tokenising.characters import folded
from slpy.tasks.tokenising.options import TokeniserOptions
from slpy.tasks.tokenising.pieces import Pieces, hashed
from slpy.tasks.tokenising.scorer import Cases, GoldCases, Scorer
from slpy.tasks.tokenising.vocabulary import Vocabulary, folds_of

WHOLE, SUFFIX, PREFIX, INFIX = _SIDES = ("whole", "suffix", "prefix", "infix")
# A rule that training shows with so many stems is tried on new ones.
_PRODUCTIVE = 2
_DEFAULTS = TokeniserOptions.defaults["words"]
_OWN = ("rule", "side", "known", "stem", "edge1", "edge2", "edge3", "edge4")
_TEMPLATES = """
    side, side known, rule, rule known, rule word@0, rule form@0, rule shape@0, rule length@0,
    rule stem, stem side, rule edge1, rule edge2, rule edge3, rule edge4, edge2 side, edge3 side,
    edge4 side, rule word@-1, rule word@1, rule word@-2, rule word@2, rule shape@-1, rule shape@1,
    rule suf1@-1, rule suf2@-1, rule suf3@-1, rule suf2@1, rule suf3@1, rule word@-2 word@-1,
    side outline@1, side known shape@1, side suf2@-1, side word@-1, side word@1
"""


class Rule(NamedTuple):
    """A token with this affix is these words. The rest of it, its stem, joins the nearest."""

    side: str
    affix: str
    words: tuple[str, ...]

    def stem(self, token: str) -> str:
        size = len(self.affix)
        if self.side == INFIX:
            start = folded(token).find(self.affix, 1)
            return token[:start] + token[start + size :]
        return token[size:] if self.side == PREFIX else token[:-size]

    def apply(self, token: str) -> list[str]:
        """The words take the token's case."""
        words, stem = list(self.words), self.stem(token)
        if token.isupper() and len(token) > 1:
            words = [word.upper() for word in words]
        elif token[0].isupper() and self.side in (WHOLE, PREFIX):
            words[0] = words[0].capitalize()
        if self.side == PREFIX:
            words[-1] += stem
        else:
            words[0] = stem + words[0]
        if folded("".join(words)) == folded(token):
            words = [token[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
        words = list(map(as_form, words))
        return words if all(words) else [token]


class Analysed(NamedTuple):
    """Tokens, with the words of each that has several, by its number."""

    pieces: Pieces
    words: dict[int, tuple[str, ...]]
    weights: Doubles | None = None

    def analyses(self) -> dict[int, tuple[str, tuple[str, ...]]]:
        forms = self.pieces.forms
        return {
            k: (folded(forms.cell(k)), tuple(map(folded, words))) for k, words in self.words.items()
        }


@dataclass(frozen=True, eq=False)
class Splitter:
    """Chooses one of the rules that fit a token, or none, by the token and its neighbours."""

    rules: Sequence[Rule]
    # The words of training, whether they were tokens or parts of tokens.
    vocabulary: Vocabulary
    scorer: Scorer

    @classmethod
    def untrained(cls) -> Self:
        return cls([], Vocabulary.empty(), Scorer.untrained(_TEMPLATES, _OWN))

    def words(self, tokens: Pieces) -> tuple[Ids, list[list[str]]]:
        """Lists of words, and for each token the number of its list."""
        forms = tokens.forms
        ids, lists = forms.ids.copy(), [[form] for form in forms.strings]
        if self.rules:
            cases, rules = self._cases(tokens)
            is_chosen = self.scorer.choose(cases)
            places = cases.places[is_chosen]
            pairs = forms.ids[places].astype(np.int64) * len(self.rules) + rules[is_chosen]
            distinct, numbers = np.unique(pairs, return_inverse=True)
            ids[places] = len(lists) + numbers
            for form, rule in (divmod(pair, len(self.rules)) for pair in distinct.tolist()):
                lists.append(self.rules[rule].apply(forms.strings[form]))
        return ids, lists

    def trained(self, trainer: Trainer, gold: Analysed, dev: Analysed | None) -> Self:
        rules = list(dict.fromkeys([*self.rules, *_rules(gold.analyses().values())]))
        if not rules:
            return self
        plain = np.delete(np.arange(len(gold.pieces)), list(gold.words))
        parts = [(hashed(w), k) for k, (_, words) in gold.analyses().items() for w in words]
        keys, places = np.array(parts, np.int64).reshape(-1, 2).T
        vocabulary = self.vocabulary.extended(
            np.append(gold.pieces.column("word")[plain], keys).astype(np.uint64),
            folds_of(len(gold.pieces))[np.append(plain, places)],
        )
        learning = type(self)(rules, vocabulary, self.scorer)
        using = replace(learning, vocabulary=vocabulary.whole())
        cases = learning._gold_cases(gold), using._gold_cases(dev) if dev else None
        return replace(using, scorer=self.scorer.trained(trainer, "words", _DEFAULTS, *cases))

    def state(self) -> State:
        rules = [[rule.side, rule.affix, *rule.words] for rule in self.rules]
        return {"rules": rules, "known": self.vocabulary.keys, **self.scorer.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        rules = []
        for side, affix, *words in map(stored_strings, state["rules"]):
            require(side in _SIDES and affix and len(words) > 1 and "".join(words).encode())
            rules.append(Rule(side, affix, tuple(words)))
        return cls(rules, Vocabulary.from_state(state["known"]), Scorer.from_state(state, _OWN))

    @cached_property
    def _by_affix(self) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for number, rule in enumerate(self.rules):
            found[rule.side, rule.affix].append(number)
        return dict(found)

    @cached_property
    def _affixes(self) -> dict[str, tuple[str, ...]]:
        return {side: tuple(a for s, a in self._by_affix if s == side) for side in _SIDES}

    def _fitting(self, word: str) -> list[int]:
        keys = [(WHOLE, word)]
        sizes = range(1, min(len(word), self._longest_affix + 1))
        if word.endswith(self._affixes[SUFFIX]):
            keys += [(SUFFIX, word[-size:]) for size in sizes]
        if word.startswith(self._affixes[PREFIX]):
            keys += [(PREFIX, word[:size]) for size in sizes]
        keys += [(INFIX, affix) for affix in self._affixes[INFIX] if affix in word[1:]]
        return [number for key in keys for number in self._by_affix.get(key, ())]

    @cached_property
    def _longest_affix(self) -> int:
        return max((len(rule.affix) for rule in self.rules if rule.side != WHOLE), default=0)

    @cached_property
    def _rows(self) -> Callable[[str], list[tuple[int, ...]]]:
        """For a token, the number and the attributes of each rule that fits."""

        @lru_cache(2**15)  # most tokens come again in the next chunk
        def rows(token: str) -> list[tuple[int, ...]]:
            word = folded(token)
            return [(n, *_attributes(self.rules[n], word)) for n in self._fitting(word)]

        return rows

    def _cases(self, tokens: Pieces) -> tuple[Cases, Offsets]:
        """And the rule of each."""
        rows = list(map(self._rows, tokens.forms.strings))
        members, offsets = run_members(offsets_of(list(map(len, rows))), tokens.forms.ids)
        table = np.array([*chain(*rows)], np.uint32).reshape(-1, 1 + len(_OWN))[members]
        places = np.repeat(np.arange(len(tokens)), np.diff(offsets))
        own, folds = np.ascontiguousarray(table[:, 1:]), folds_of(len(tokens))[places]
        is_word = self.vocabulary.has(tokens.column("word")[places], folds)
        has_known_stem = self.vocabulary.has(own[:, _OWN.index("stem")], folds)
        own[:, _OWN.index("known")] = 2 * is_word + has_known_stem
        return Cases(tokens, places, own), table[:, 0].astype(np.int64)

    def _gold_cases(self, gold: Analysed) -> GoldCases:
        cases, rules = self._cases(gold.pieces)
        is_right, analyses = np.zeros(len(rules), np.bool_), gold.analyses()
        firsts, ends = (np.searchsorted(cases.places, list(analyses), s) for s in ("left", "right"))
        for (token, words), first, end in zip(analyses.values(), firsts, ends, strict=True):
            fits = (k for k in range(first, end) if self.rules[rules[k]].apply(token) == [*words])
            if (case := next(fits, None)) is not None:
                is_right[case] = True
        return GoldCases(cases, is_right, gold.weights)


def _attributes(rule: Rule, word: str) -> tuple[int, ...]:
    stem, is_prefix = rule.stem(word), rule.side == PREFIX
    edges = (stem[:size] if is_prefix else stem[-size:] for size in (1, 2, 3, 4))
    host = rule.words[-1] + stem if is_prefix else stem + rule.words[0]
    name = "\t".join([rule.side, rule.affix, *rule.words])
    return hashed(name), _SIDES.index(rule.side), 0, hashed(host), *map(hashed, edges)


def _rules(analyses: Iterable[tuple[str, tuple[str, ...]]]) -> list[Rule]:
    """For each analysis the rule that fits the most stems, or else one for its token alone."""
    choices = {analysis: _affix_rules(*analysis) for analysis in analyses if analysis[0]}
    stems: dict[Rule, int] = defaultdict(int)
    for rules in choices.values():
        for rule in rules:
            stems[rule] += 1
    return [
        max(productive, key=stems.__getitem__)
        if (productive := [rule for rule in rules if stems[rule] >= _PRODUCTIVE])
        else Rule(WHOLE, *analysis)
        for analysis, rules in choices.items()
    ]


def _affix_rules(token: str, words: tuple[str, ...]) -> list[Rule]:
    rules, rest = [], "".join(words[1:])
    if not rest.isalpha() and rest in token[1:]:  # as Armenian puts its question mark on a vowel
        rules += [r for r in [Rule(INFIX, rest, ("", *words[1:]))] if r.stem(token) == words[0]]
    if 0 < (size := _shared(token, words[0])) < len(token):
        rules.append(Rule(SUFFIX, token[size:], (words[0][size:], *words[1:])))
    if 0 < (size := _shared(token[::-1], words[-1][::-1])) < len(token):
        rules.append(Rule(PREFIX, token[:-size], (*words[:-1], words[-1][:-size])))
    return rules


def _shared(one: str, other: str) -> int:
    """The length of the start that they have in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((k for k, (a, b) in pairs if a != b), min(len(one), len(other)))
