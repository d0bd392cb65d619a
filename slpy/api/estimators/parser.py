"""Dependency parsing from Python."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn, by_sentence, labelled_sentences
from slpy.base.errors import UsageError
from slpy.base.paths import FilePath
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import as_corpus, labelled_corpus, nested_lists
from slpy.data.from_python.sentences import Sentences
from slpy.data.from_python.trees import tree_corpus
from slpy.tasks.base import TrainingData
from slpy.tasks.parsing.model import ParserModel
from slpy.tasks.parsing.options import ParserOptions


class Parser(BuiltIn[ParserModel]):
    """A dependency parser.

    X is a Corpus, or a list of sentences with a tree for each in y. A token is a dict with "form"
    and any of "lemma", "upos", "xpos" and "feats"; or a (word, tag) pair; or a word. A tree is a
    list with a (head, relation) pair for each token, or the heads alone. Words are numbered from 1,
    and 0 is the root. A head or a relation of None is not annotated. A NumPy array, last in a
    tuple or as a value in a dict, is the token's dense vector.

    use: the columns to read beside the word. By default the filled ones of upos and xpos.
    order: 2, the default, scores siblings and grandparents too; 1 scores arcs alone, and is faster.
    projective: whether to rule out crossing arcs. By default they are allowed.
    encoder, encoder_layer: a pretrained encoder, by its name on Hugging Face or its folder, whose
        vectors become features; and the layer to read.
    The other keywords are those of every `Estimator`.
    """

    def __init__(
        self,
        *,
        use: str | Sequence[str] | None = None,
        order: int | None = None,
        projective: bool | None = None,
        encoder: FilePath | None = None,
        encoder_layer: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.use = use
        self.order = order
        self.projective = projective
        self.encoder = encoder
        self.encoder_layer = encoder_layer

    def predict(
        self, X: Corpus | Sentences, *, keep_labels: bool | Sentences = False
    ) -> list[list[Any]]:
        """A tree for each sentence: (head, relation) pairs, or heads if training had no more.

        keep_labels: partial trees to complete, or True for those of a Corpus.
        """
        corpus, sentences, options = self._to_parse(X, keep_labels)
        answers = self._model.predict(corpus, options)
        heads, relations = map(int, answers["head"].cells()), answers.get("deprel")
        arcs = zip(heads, relations.cells(), strict=True) if relations else heads
        return by_sentence(arcs, sentences)

    def predict_marginals(
        self, X: Corpus | Sentences, *, target: str = "head", keep_labels: bool | Sentences = False
    ) -> list[list[dict[Any, float]]]:
        """A {head: probability} for each token.

        With a `target` of "deprel", a {relation: probability} of the arc from its predicted head.
        """
        corpus, sentences, options = self._to_parse(X, keep_labels)
        return by_sentence(self._model.marginals(corpus, target, options), sentences)

    def _to_parse(self, X: Any, keep_labels: Any) -> tuple[Corpus, Any, ParserOptions]:
        """X as a corpus and as sentences, empty ones included; and the options."""
        is_corpus, has_trees = as_corpus(X) is not None, keep_labels not in (None, False, True)
        if keep_labels and is_corpus == has_trees:
            raise UsageError("keep_labels takes partial trees, or True if X is a Corpus")
        X = sentences = X if is_corpus else nested_lists(X, "X")
        if has_trees:
            column = _column_of_pairs(self._model.schema.inputs)
            X = tree_corpus(X, column, nested_lists(keep_labels, "keep_labels"))
        return self._checked(X), sentences, ParserOptions(keep_labels=bool(keep_labels))

    def score(self, X: Corpus | Sentences, y: Sentences | None = None) -> float:
        """LAS, or UAS if the model or `y` has no relations; as `slpy dep evaluate` scores them."""
        model = self._model
        gold = labelled_corpus(X, y, partial(_gold_corpus, use=model.schema.inputs))
        if not model.labeller:
            gold = replace(gold, columns={k: v for k, v in gold.columns.items() if k != "deprel"})
        return self._evaluate(gold).main[1].value

    def _shown_parameters(self) -> dict[str, Any]:
        # The last problem's default C is not the first's, so only the solver carries over.
        shown = super()._shown_parameters()
        kept = {name: shown.get(name) for name in ("solver", "encoder", "encoder_layer")}
        return kept | self._model.options

    def _inputs(self, X: Any) -> Corpus:
        return tree_corpus(nested_lists(X, "X"), _column_of_pairs(self._model.schema.inputs))

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        use = init._model.schema.inputs if init else ParserOptions(use=self.use).use or ()  # type: ignore[arg-type]
        return labelled_sentences(partial(_gold_corpus, use=use), X, y, sample_weight, dev)


def _column_of_pairs(use: Sequence[str]) -> str:
    """A pair's tag is XPOS, as in Malt-TAB, unless the parser reads UPOS instead."""
    return "upos" if "upos" in use and "xpos" not in use else "xpos"


def _gold_corpus(X: Any, y: Any, use: Sequence[str]) -> Corpus:
    return tree_corpus(nested_lists(X, "X"), _column_of_pairs(use), nested_lists(y, "y"))
