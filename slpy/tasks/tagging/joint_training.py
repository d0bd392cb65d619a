"""How a joint chain is set up for the solvers, from nothing or from the chains of an old model."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slpy._ext.problems.joint_chain import JointProblem
from slpy.base.arrays import Floats, Ids, Offsets
from slpy.features.layout import FULL_ROW_LABELS, Layout, TagsSeen, rarity
from slpy.features.weights import Items, Weights
from slpy.learn.calibration import Calibration
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.chain_training import with_room
from slpy.tasks.tagging.joint_chain import MARGIN, AnyChain, JointChain
from slpy.tasks.tagging.tag_set import ATTRIBUTE, FEATS, WHOLE, Part, Tag, TagSet, View

# A feature that was seen with more tags than this has no weights in the sparse block.
MOST_TAGS = 16
# Transitions see an attribute if this share of tokens repeat the last one's value, beyond chance.
AGREEING_SHARE = 0.02
# The loss for a wrong label, for wrong FEATS, and for each attribute that is missed.
LABEL_COST, FEATS_COST, ATTRIBUTE_COST = 1.0, 0.5, 0.25


def joined(
    tags: TagSet,
    old: Mapping[tuple[str, ...], AnyChain],
    n_features: int,
    views: Sequence[View] = (),
) -> JointChain:
    """A chain with these views and those of the old chains, and every weight that still fits."""
    sources = [source for columns, chain in old.items() for source in _blocks_of(columns, chain)]
    emissions = [
        Weights.gathered(
            [(weights, None, _places(names, parts)) for names, weights in sources],
            n_features,
            len(parts),
        )
        for parts in tags.blocks
    ]
    steps = {v: found for key, chain in old.items() for v, found in _views_of(key, chain).items()}
    fitting = [view for view in steps if {n.partition(":")[0] for n in view} <= {*tags.columns}]
    transitions = {}
    for view in dict.fromkeys([*zip(tags.columns), *fitting, *views]):
        classes = {value: k for k, value in enumerate(tags.classes(view)[1])}
        moved = []
        if view in steps:
            places = _places(steps[view][0], classes)
            moved.append((steps[view][1], np.append(places, len(classes)), places))
        transitions[view] = Weights.gathered(moved, len(classes) + 1, len(classes))
    biases = np.zeros(len(tags), np.float32)
    if isinstance(same := old.get(tags.columns), JointChain):
        biases[: len(same.biases)] = same.biases
    return JointChain(
        tags, emissions, biases, transitions, MARGIN, (Calibration(),) * len(tags.columns)
    )


def useful_views(tags: TagSet, gold: Ids) -> list[View]:
    """Besides the columns: each attribute in which neighbours agree, with the first column."""
    counts: Counter[str] = Counter()
    for attributes, count in zip(tags.attributes, np.bincount(gold).tolist(), strict=False):
        counts.update(dict.fromkeys(attributes, count))
    names = [name for name, _ in counts.most_common(16)]
    views = [(tags.columns[0], n) for n in names if _agreement(tags, n, gold) >= AGREEING_SHARE]
    return [view for view in views if len(tags.classes(view)[1]) <= FULL_ROW_LABELS]


def _agreement(tags: TagSet, name: str, gold: Ids) -> float:
    classes, values = tags.classes((name,))
    is_given = np.array([name in attributes for attributes in tags.attributes])[gold]
    pairs = np.flatnonzero(is_given[:-1] & is_given[1:])
    firsts, seconds = classes[gold[pairs]], classes[gold[pairs + 1]]
    by_chance = np.bincount(firsts, minlength=len(values))[seconds].sum() / max(len(pairs), 1)
    return float((firsts == seconds).sum() - by_chance) / len(gold)


class JointTraining:
    """A joint chain's problem for the solvers, and the way back from their flat weights."""

    def __init__(
        self, start: JointChain, items: Items, offsets: Offsets, gold: Ids, has_transitions: bool
    ) -> None:
        tags = start.tags
        if has_transitions:
            transitions = {
                view: with_room(weights, tags.classes(view)[0][gold], offsets)
                for view, weights in start.transitions.items()
            }
            start = replace(start, transitions=transitions)
        self.start, dense, *sparse = start, *start.emissions
        rare_below = rarity(dense.n_labels, own_features=False, n_tokens=len(gold))
        seen = TagsSeen(items, gold, len(tags), dense.n_features)
        self.layouts = [seen.dense_layout(tags.parts_in(0), dense, rare_below)]
        self.layouts += [seen.sparse_layout(tags.parts_in(1), old, MOST_TAGS) for old in sparse]
        search = start.search([layout.bind(items) for layout in self.layouts])
        self.problem = JointProblem(search, offsets, gold, part_costs(tags))

    def prior(self) -> Floats:
        return self.start.vector(self.layouts)

    def labeller(self, items: Items, offsets: Offsets) -> Callable[[Floats], Ids]:
        """Labels other sentences, [token, column], under any weights as they would be saved."""
        search = self.start.search([layout.bind(items) for layout in self.layouts])

        def label(w: Floats) -> Ids:
            blocks, rest = self._split(w)
            saved = np.concatenate([*map(Layout.compacted, self.layouts, blocks), *rest])
            return self.start.tags.labels[search.tag(saved, offsets)]

        return label

    def scores(self, items: Items, w: Floats) -> list[Floats]:
        """For each column, [token, label]: the score of its best tag, without transitions."""
        search = self.start.search([layout.bind(items) for layout in self.layouts])
        scores, tags = search.scores(w, 0, len(items.offsets) - 1), self.start.tags
        by_label = map(tags.by_label, range(len(tags.columns)))
        return [np.maximum.reduceat(scores[:, own], starts, axis=1) for own, starts in by_label]

    def chain(self, w: Floats) -> JointChain:
        blocks, (biases, *steps, _) = self._split(w)
        listed = zip(self.start.transitions.items(), steps, strict=True)
        return replace(
            self.start,
            emissions=[
                layout.weights(layout.compacted(block))
                for layout, block in zip(self.layouts, blocks, strict=True)
            ],
            biases=biases.copy(),
            transitions={view: replace(old, values=new.copy()) for (view, old), new in listed},
        )

    def _split(self, w: Floats) -> tuple[list[Floats], list[Floats]]:
        """Each block's weights; and the biases, each view's transitions and the last 0."""
        sizes = [layout.size for layout in self.layouts] + [len(self.start.tags)]
        sizes += [len(weights.values) for weights in self.start.transitions.values()]
        pieces = np.split(w, np.cumsum(sizes))
        return pieces[: len(self.layouts)], pieces[len(self.layouts) :]


def part_costs(tags: TagSet) -> Floats:
    """[part]: the loss for a tag that lacks it, where the gold tag has it."""
    special = {FEATS: FEATS_COST, ATTRIBUTE: ATTRIBUTE_COST, WHOLE: 0.0}
    costs = np.zeros(tags.block_starts[-1], np.float32)
    for start, parts in zip(tags.block_starts, tags.blocks, strict=False):
        costs[start : start + len(parts)] = [special.get(kind, LABEL_COST) for kind, _ in parts]
    return costs


def _places(names: Sequence[Any], numbers: Mapping[Any, int]) -> Ids:
    return np.array([numbers.get(name, -1) for name in names], np.int32)


def _blocks_of(columns: tuple[str, ...], chain: AnyChain) -> list[tuple[list[Part], Weights]]:
    if isinstance(chain, Chain):
        return [([(columns[0], label) for label in chain.labels], chain.emissions)]
    return list(zip(map(list, chain.tags.blocks), chain.emissions, strict=True))


def _views_of(columns: tuple[str, ...], chain: AnyChain) -> dict[View, tuple[list[Tag], Weights]]:
    if isinstance(chain, Chain):
        return {columns: (list(zip(chain.labels)), chain.transitions)}
    return {view: (chain.tags.classes(view)[1], w) for view, w in chain.transitions.items()}
