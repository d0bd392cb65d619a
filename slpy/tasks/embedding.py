"""How any task comes by embeddings: it names their source in its schema, and has them put in.

An encoder's vectors stay on the corpus, so later stages, folds and values of C encode nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.embeddings import EmbeddingSource, Encoder
from slpy.data.kinds import Unit
from slpy.data.schema import Schema
from slpy.features.encoder.encoding import embeddings_of, find_encoder, network_of
from slpy.parallel.workers import process_count
from slpy.reports.progress import counting
from slpy.tasks.options import EncoderOptions, Options

_manner: ContextVar[tuple[int | None, bool]] = ContextVar("manner", default=(None, False))


@contextmanager
def encoding_with(n_jobs: int | None, verbose: bool) -> Iterator[None]:
    """The threads and the progress bar of any encoding that a model does meanwhile."""
    token = _manner.set((n_jobs, verbose))
    try:
        yield
    finally:
        _manner.reset(token)


def chosen_encoder(options: Options, unit: Unit) -> Encoder | None:
    """The one that the options of training name, loaded."""
    if not isinstance(options, EncoderOptions):
        return None
    if options.encoder is None:
        if options.encoder_layer is not None:
            raise UsageError(f"{flag('encoder_layer')} has no effect without {flag('encoder')}")
        return None
    return find_encoder(options.encoder, options.encoder_layer, unit is Unit.EXAMPLE)


def with_source(
    schema: Schema, corpus: Corpus, options: Options, texts: Sequence[str] | None = None
) -> Schema:
    """A new model's schema, with the encoder of the options or else the corpus's embeddings.

    `texts` are the inputs that an encoder can read, by default the word.
    """
    columns = tuple(filter(None, [schema.word]) if texts is None else texts)
    encoder, given = chosen_encoder(options, schema.unit), corpus.embeddings
    if given and not given.is_cache:
        if encoder and not (given.encoder and given.encoder.is_same(encoder)):
            raise UsageError(
                f"the corpus has embeddings already, and not those of this {flag('encoder')}; a"
                " model reads only one kind"
            )
        if (encoder := encoder or given.encoder) is None:
            return replace(schema, embeddings=EmbeddingSource(given.values.shape[1]))
    if encoder is None:
        return schema
    if not columns:
        raise UsageError(f"{flag('encoder')} reads text, and {corpus.name} has none")
    return replace(schema, embeddings=EmbeddingSource(encoder.dimensions, encoder, columns))


def check_continued(schema: Schema, corpus: Corpus, options: Options) -> None:
    """A model that is trained further reads what it read. The options may say where that is now."""
    assert isinstance(options, EncoderOptions)
    old, keeps = schema.encoder, f"the {flag('init')} model was trained"
    if old is None and (options.encoder is not None or options.encoder_layer is not None):
        raise UsageError(f"{keeps} without an encoder, and cannot be given one")
    if schema.embeddings is None and corpus.embeddings and not corpus.embeddings.is_cache:
        raise UsageError(f"{keeps} without embeddings, and cannot be given any")
    if old and options.encoder_layer not in (None, old.layer):
        raise UsageError(f"{keeps} with {flag('encoder_layer', old.layer)}, which cannot change")
    locate_encoder(schema, options)


def locate_encoder(schema: Schema, options: Options) -> None:
    """Load a trained model's encoder from where the options say, if they do."""
    if isinstance(options, EncoderOptions) and options.encoder is not None:
        if schema.encoder is None:
            raise UsageError(f"{flag('encoder')} has no effect: this model was trained without one")
        network_of(schema.encoder, options.encoder)


def embedded(corpus: Corpus, schema: Schema) -> Corpus:
    """The corpus with the embeddings that the schema reads, if any."""
    if (source := schema.embeddings) is None or not corpus.n_rows:
        return corpus
    if source.encoder is None:
        given = corpus.embeddings
        if given is None or given.is_cache or given.values.shape[1] != source.dimensions:
            raise DataError(
                f"{corpus.name}: the model reads embeddings of {source.dimensions} dimensions;"
                " give them from Python, as in training"
            )
        return corpus
    inputs = schema.select(corpus).columns
    text = joined_text([inputs[name] for name in source.columns])
    return encoded(corpus, source.encoder, text, *_manner.get())


def encoded(
    corpus: Corpus, encoder: Encoder, text: Column, n_jobs: int | None = None, verbose: bool = False
) -> Corpus:
    """The corpus with the encoder's vectors for this text. It may have them already."""
    if corpus.embeddings and corpus.embeddings.are_of(encoder, text):
        return corpus
    network_of(encoder)
    threads = 1 if n_jobs is None else process_count(n_jobs)
    with counting("encoding", corpus.n_rows, corpus.unit.value[-1], verbose) as advance:
        embeddings = embeddings_of(text, corpus.offsets, encoder, threads, advance)
    return replace(corpus, embeddings=embeddings)


def joined_text(columns: Sequence[Column]) -> Column:
    text, *others = columns
    for other in others:
        text = text.combine(other, "{} {}".format)
    return text
