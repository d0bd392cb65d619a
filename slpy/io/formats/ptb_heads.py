"""Which child heads a phrase: the rules of Yamada and Matsumoto (2003), as Penn2Malt has them."""

# For each phrase: the end to search from, and the labels to look for, best first.
# Labels joined by | are equally good.
_TABLE = """
NP      right  POS|NN|NNP|NNPS|NNS NX JJR CD JJ JJS RB QP NP
ADJP    right  NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB
ADVP    left   RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN
CONJP   left   CC RB IN
FRAG    left
INTJ    right
LST     left   LS :
NAC     right  NN|NNS|NNP|NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW
PP      left   IN TO VBG VBN RP FW
PRN     right
PRT     left   RP
QP      right  $ IN NNS NN JJ RB DT CD NCD QP JJR JJS
RRC     left   VP NP ADVP ADJP PP
S       right  TO IN VP S SBAR ADJP UCP NP
SBAR    right  WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG
SBARQ   right  SQ S SINV SBARQ FRAG
SINV    right  VBZ VBD VBP VB MD VP S SINV ADJP NP
SQ      right  VBZ VBD VBP VB MD VP SQ
UCP     left
VP      left   VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP
WHADJP  right  CC WRB JJ ADJP
WHADVP  left   CC WRB
WHNP    right  WDT WP WP$ WHADJP WHPP WHNP
WHPP    left   IN TO FW
NX      right  POS|NN|NNP|NNPS|NNS NX JJR CD JJ JJS RB QP NP
X       right
"""
_PUNCTUATION = frozenset(["``", "''", ",", ".", ":", "-LRB-", "-RRB-"])


def _ranks(choices: list[str]) -> dict[str, int]:
    return {label: rank for rank, choice in enumerate(choices) for label in choice.split("|")}


_RULES = {
    phrase: (end == "right", _ranks(choices))
    for phrase, end, *choices in map(str.split, _TABLE.strip().splitlines())
}


def head_child(phrase: str, children: list[str]) -> int:
    """Where no rule matches, the first child from the rule's end that is not punctuation."""
    from_right, ranks = _RULES.get(phrase, (False, {}))
    order = range(len(children))
    return min(
        reversed(order) if from_right else order,
        key=lambda i: ranks.get(children[i], len(ranks) + (children[i] in _PUNCTUATION)),
    )
