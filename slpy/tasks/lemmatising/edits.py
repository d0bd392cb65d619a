"""Edit scripts: how a word becomes its lemma. A script is an edit of both ends, and a casing."""

from typing import NamedTuple

from slpy._ext.features.edit_scripts import casings, lowered
from slpy.data.column import BLANK

# A longer word, such as a URL, teaches no edit. Its lemma is still remembered.
_LONGEST_WORD = 64


class Edit(NamedTuple):
    """What is cut is in lower case, and what is added is as the lemma spells it."""

    cut_prefix: str = ""
    new_prefix: str = ""
    cut_suffix: str = ""
    new_suffix: str = ""
    # It applies only to the word `cut_suffix`, as in went to go. Other edits must leave a stem.
    is_whole: bool = False

    def apply(self, word: str, casing: int) -> str:
        stem = casings(word)[casing][len(self.cut_prefix) : len(word) - len(self.cut_suffix)]
        lemma = (self.new_prefix + stem + self.new_suffix).strip()
        return word if lemma in ("", BLANK) else lemma


# Every model has these, so that some edit applies to any word, even an empty one.
IDENTITIES = [Edit(), Edit(is_whole=True)]


def edit_between(word: str, lemma: str) -> Edit:
    """The edit that keeps the longest stem; of equal stems, the first."""
    if max(len(word), len(lemma)) > _LONGEST_WORD:
        return Edit()
    spellings, target = casings(word), lowered(lemma)
    lower = spellings[0]
    for size in range(min(len(word), len(lemma)), 0, -1):
        for start in range(len(word) - size + 1):
            end = start + size
            at = target.find(lower[start:end])
            if at >= 0 and any(lemma.startswith(s[start:end], at) for s in spellings):
                return Edit(lower[:start], lemma[:at], lower[end:], lemma[at + size :])
    return Edit(cut_suffix=lower, new_suffix=lemma, is_whole=True)
