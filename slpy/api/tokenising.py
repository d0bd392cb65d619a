"""Raw text on its way to a model that reads sentences."""

from typing import Any

from slpy.base.errors import UsageError
from slpy.base.paths import is_path
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.tasks.base import Model, tokenised
from slpy.tasks.stored import load_model


def tokeniser_model(tokenizer: Any) -> Model[Any] | None:
    """From a trained estimator or its file."""
    if tokenizer is None:
        return None
    model = (
        load_model(tokenizer, "tok") if is_path(tokenizer) else getattr(tokenizer, "_model", None)
    )
    found: Model[Any] | None = model.part_for("tok") if isinstance(model, Model) else None
    if found is None:
        raise UsageError(
            f"{flag('tokenizer')} must be a trained Tokenizer, a Pipeline with one, or its file"
        )
    return found


def input_for(model: Model[Any], corpus: Corpus, tokeniser: Model[Any] | None) -> Corpus:
    """The corpus, tokenised if it is raw text and the model reads sentences."""
    reads_sentences = model.schema.unit is Unit.SENTENCE
    if tokeniser is not None and not reads_sentences:
        raise UsageError(f"{flag('tokenizer')} has no effect on a {model.task} model")
    if tokeniser is not None and corpus.unit is not Unit.TEXT:
        raise UsageError(
            f"{flag('tokenizer')} is for raw text, but {corpus.name} is already tokenised"
        )
    return tokenised(corpus, tokeniser or model.part_for("tok")) if reads_sentences else corpus
