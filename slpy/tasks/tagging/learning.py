"""One chain's training, from its examples to its weights and their calibration."""

from dataclasses import dataclass, replace

import numpy as np

from slpy.base import limits
from slpy.base.arrays import Floats, Ids
from slpy.base.errors import DataError
from slpy.base.wording import flag
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.unknown_tags import UNKNOWN, is_known
from slpy.features.layout import rarity
from slpy.features.weights import Items
from slpy.learn.calibration import Calibration
from slpy.learn.objectives import LOG_LOSS
from slpy.learn.settings import Defaults
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.tagging.calibrating import fitted, guessed
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.chain_training import ChainTraining
from slpy.tasks.tagging.examples import Examples
from slpy.tasks.tagging.grouping import tags_of
from slpy.tasks.tagging.joint_chain import CRF_MARGIN, AnyChain, Chains, Group, JointChain, bound
from slpy.tasks.tagging.joint_training import JointTraining, joined, useful_views
from slpy.tasks.tagging.labelling import Labelling
from slpy.tasks.tagging.metrics import main_score
from slpy.tasks.tagging.options import TaggerOptions
from slpy.tasks.tagging.tag_set import FEATS, TagSet

# With fewer tokens than this, a larger C did better on dev files.
AMPLE_TOKENS = 200_000

Training = ChainTraining | JointTraining


@dataclass(frozen=True)
class ChainJob:
    """One chain to train, which another process can take."""

    columns: Group
    # What it starts from: chains over the same columns, which may be empty.
    old: Chains
    n_features: int
    has_transitions: bool
    data: Examples
    dev: Examples | None
    # What a message starts with.
    where: str

    def __call__(self, trainer: Trainer) -> AnyChain:
        name, data, known = "+".join(self.columns), self.data, self.data.known()
        # A token that has only some of its labels gets the others from a first chain.
        if (known.any(axis=0) != known.all(axis=0)).any():
            first = self._train(trainer, f"{name}, whole tags", data, None)
            if trainer.interrupted:
                return first
            data = _completed(data, first)
        chain = self._train(trainer, name, data, self.dev)
        return fitted(chain, self.dev) if self.dev else chain

    def _train(self, trainer: Trainer, name: str, data: Examples, dev: Examples | None) -> AnyChain:
        runs = data.runs()
        start, gold = self._widened(data, runs)
        if not len(gold):
            return start
        is_log_loss = trainer.settings.solver_entry.objective is LOG_LOSS
        if is_log_loss and isinstance(start, JointChain):
            start = replace(start, margin=CRF_MARGIN)
        sentences = runs.items, runs.offsets, gold
        training: Training
        if isinstance(start, Chain):
            rare_below = rarity(start.n_labels, runs.items.values is not None, len(gold))
            training = ChainTraining(start, *sentences, rare_below, self.has_transitions)
        else:
            training = JointTraining(start, *sentences, self.has_transitions)
        w = trainer.solve(
            training.problem,
            name,
            _defaults(runs.items, is_joint=len(self.columns) > 1),
            prior=training.prior() if any(old.n_labels for old in self.old.values()) else None,
            example_weights=runs.weights,
            dev=_scorer(training, dev) if dev else None,
        )
        if is_log_loss:  # whose scores are log-probabilities as they are
            return replace(training.chain(w), calibrations=(Calibration(),) * len(self.columns))
        return guessed(training.chain(w), runs, lambda items: training.scores(items, w))

    def _widened(self, data: Examples, runs: Examples) -> tuple[AnyChain, Ids]:
        """The chain to start from, among the data's features and labels; and the runs' gold."""
        same, cells = self.old.get(self.columns), list(runs.labels.values())
        if isinstance(same, Chain):
            chain = same.widened(data.labels[self.columns[0]], data.offsets, self.n_features)
            return chain, cells[0].ids_in(chain.labels)
        tags, gold = TagSet.of(self.columns, cells, tags_of(same) if same else ())
        if max(len(tags), len(tags.blocks[0])) > limits.JOINT_TAGS:
            raise DataError(
                f"{self.where}: {', '.join(self.columns)} have over {limits.JOINT_TAGS:,}"
                f" combinations or parts, which is the limit; name fewer columns with"
                f" {flag('target')}"
            )
        views = useful_views(tags, gold) if self.has_transitions else []
        return joined(tags, self.old, self.n_features, views), gold


def _completed(data: Examples, chain: AnyChain) -> Examples:
    """Each token with some labels gets the rest. One with none stays as it is."""
    given = Corpus(data.offsets, data.labels)
    labels = Labelling(list(data.labels), chain, given, bound(chain, data.items)).answers()
    if FEATS in labels:  # nothing says that a part of speech which is new to the chain has any
        is_new = next(iter(labels.values())).ids_in(chain.label_sets[0]) < 0
        labels[FEATS] = labels[FEATS].put(is_new & ~is_known(data.labels[FEATS]), BLANK)
    has_none = ~np.logical_or.reduce(data.known())
    return replace(data, labels={name: c.put(has_none, UNKNOWN) for name, c in labels.items()})


def _scorer(training: Training, dev: Examples) -> Dev:
    """The mean of the columns' scores."""
    label = training.labeller(dev.items, dev.offsets)

    def score(w: Floats) -> float:
        found = zip(dev.labels.items(), label(w).T, training.start.label_sets, strict=True)
        return sum(
            main_score(name, gold, Column(ids, labels), dev.offsets)
            for (name, gold), ids, labels in found
        ) / len(dev.labels)

    return Dev(score)


def _defaults(items: Items, is_joint: bool) -> Defaults:
    """C and the rate follow the size of a token's features, and C rises where data is scarce."""
    n_tokens = len(items.offsets) - 1
    values = items.values
    scale = min(1 / items.squared_length, 1e4)
    case = "joint tags" if is_joint else "words" if values is None else "own features"
    usual = TaggerOptions.defaults[case]
    C = max(1e-12, usual.C * scale * min(max(1, (AMPLE_TOKENS / n_tokens) ** 0.5), 10))
    rate = usual.perceptron_rate * scale
    return replace(usual, C=float(f"{C:.1g}"), perceptron_rate=float(f"{rate:.1g}"))
