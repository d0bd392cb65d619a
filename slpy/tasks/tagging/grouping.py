"""Which target columns share a chain, and what they take over from an old model's chains."""

from collections.abc import Mapping, Sequence

import numpy as np

from slpy.base.messages import warn
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.kinds import TAG_COLUMNS
from slpy.data.spans import mark_spans
from slpy.data.unknown_tags import is_known, known_part
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.joint_chain import AnyChain, Chains, Group, JointChain
from slpy.tasks.tagging.joint_training import joined
from slpy.tasks.tagging.tag_set import Tag, TagSet

# Columns are joined if words with all their labels make up this share of the scarcest one's.
_WHOLE_SHARE = 0.5


def inherited(old: Chains, targets: Sequence[str], sources: Mapping[str, str]) -> Chains:
    """The old chains for the targets. `sources` has the old name of each that has one."""
    new_names = {source: name for name, source in sources.items()}
    chains: Chains = {}
    for columns, chain in old.items():
        kept = [k for k, name in enumerate(columns) if name in new_names]
        names = tuple(new_names[columns[k]] for k in kept)
        if len(kept) == len(columns):
            chains[names] = chain
        elif len(kept) == 1:
            chains[names] = chain.column(kept[0])
        elif kept:
            tags = dict.fromkeys(tuple(tag[k] for k in kept) for tag in tags_of(chain))
            chains[names] = joined(TagSet(names, [*tags]), {columns: chain}, len(chain.is_used()))
    return chains | {(name,): Chain.empty() for name in targets if name not in sources}


def groups(old: Chains, golds: Mapping[str, Column]) -> list[Group]:
    """The tag columns go together, in CoNLL-U's order. Spans have a scheme, and stay apart."""
    known = {n: s for key, chain in old.items() for n, s in zip(key, chain.label_sets, strict=True)}
    together = tuple(
        name
        for name in TAG_COLUMNS
        if name in golds and not mark_spans([*known_part(golds[name]).strings, *known[name]])
    )
    parts = [columns for columns in old if {*columns} <= {*together}]
    if len(parts) < 2:
        return list(old)
    is_given = np.array([is_known(golds[name]) for name in together])
    if is_given.all(axis=0).sum() < _WHOLE_SHARE * is_given.sum(axis=1).min():
        warn(
            f"{', '.join(together)} are learned apart, and may disagree, as few words have them"
            f" all; {flag('target')} names the columns to learn"
        )
        return list(old)
    for columns in parts:
        shown = TagSet.of(columns, [golds[name] for name in columns])[0].tags
        if missing := sorted({*tags_of(old[columns])} - {*shown}):
            warn(
                f"{', '.join(together)} are learned apart, and may disagree: the {flag('init')}"
                f" model knows {' '.join(missing[0])}, and the data does not show what goes with"
                f" it. To learn them together, train on the old and the new data, without"
                f" {flag('init')}"
            )
            return list(old)
    return [together, *(columns for columns in old if columns not in parts)]


def tags_of(chain: AnyChain) -> list[Tag]:
    return chain.tags.tags if isinstance(chain, JointChain) else list(zip(chain.labels))
