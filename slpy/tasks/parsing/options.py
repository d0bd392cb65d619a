"""The options of `dep`."""

from dataclasses import dataclass, replace
from typing import ClassVar

from slpy.learn.settings import Defaults
from slpy.tasks.options import EncoderOptions, Kind, confidence_option, option

USABLE = ("lemma", "upos", "xpos", "feats")
# Accuracy levels off long before the duality gap is small, so training has a set length. In ten
# passes, sweeps gain no accuracy either.
_HEADS = Defaults(C=0.005, tol=0, epochs=5, online_epochs=5, perceptron_rate=0.01)
_RELATIONS = Defaults(C=0.05, tol=0, epochs=5, online_epochs=4, perceptron_rate=0.02)


@dataclass(frozen=True)
class ParserOptions(EncoderOptions):
    defaults: ClassVar = {
        "heads": replace(_HEADS, epochs=10, online_epochs=8, sweeps=False),
        "first-order heads": _HEADS,
        "heads with embeddings": replace(_HEADS, epochs=6, online_epochs=8, sweeps=False),
        "relations": _RELATIONS,
        "relations with embeddings": replace(_RELATIONS, epochs=3),
    }

    use: tuple[str, ...] | None = option(
        Kind.COLUMNS,
        train=f"The columns to read beside the word: any of {','.join(USABLE)}.  [default: the"
        " filled ones of upos,xpos]",
    )
    order: int | None = option(
        (1, 2), train="1 scores single arcs; 2 adds siblings and grandparents.  [default: 2]"
    )
    projective: bool | None = option(Kind.SWITCH, train="Allow projective trees only.")
    confidence: bool | None = confidence_option()
    keep_labels: bool | None = option(
        Kind.SWITCH, predict="Keep the input's heads and relations, and fill in those that are _."
    )
    punct: str | None = option(
        ("keep", "conllx", "ptb", "upos"),
        evaluate="Which punctuation to leave out.  [default: keep]",
    )
    subtypes: bool | None = option(
        Kind.SWITCH, evaluate="Compare whole relation names, such as nmod:poss."
    )
