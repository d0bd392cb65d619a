"""`slpy.encode`: a corpus with a pretrained encoder's vectors, for many trainings."""

from dataclasses import replace

from slpy.base.errors import DataError
from slpy.base.messages import printing_notes
from slpy.base.paths import FilePath
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus
from slpy.data.kinds import Unit
from slpy.tasks.embedding import chosen_encoder, encoded
from slpy.tasks.options import EncoderOptions


def encode(
    corpus: Corpus,
    encoder: FilePath,
    *,
    encoder_layer: int | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Corpus:
    """Return the corpus with a vector for each word or document, which its slices keep.

    A model that is trained on it reads them, and encodes whatever input lacks them.

    corpus: sentences, or documents with a column named text.
    encoder, encoder_layer: a pretrained encoder, by its name on Hugging Face or its folder; and
        the layer to read.
    n_jobs: the threads that share the work.
    verbose: show progress on standard error.
    """
    corpus = checked_corpus(corpus, "corpus")
    text = {Unit.SENTENCE: corpus.words, Unit.EXAMPLE: corpus.columns.get("text")}.get(corpus.unit)
    if text is None:
        raise DataError(f"{corpus.name}: there are no words to encode, and no column named text")
    with printing_notes(verbose):
        found = chosen_encoder(EncoderOptions(encoder, encoder_layer), corpus.unit)
        assert found
        embeddings = encoded(corpus, found, text, n_jobs, verbose).embeddings
    assert embeddings
    return replace(corpus, embeddings=replace(embeddings, is_cache=False))
