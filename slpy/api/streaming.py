"""Chunks in, bytes out, in bounded memory: the loop that `predict` and `convert` share."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from slpy.base.errors import DataError
from slpy.base.messages import silenced
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.chunk import Chunk
from slpy.io.output import open_output
from slpy.io.output_kinds import OutputKind, data_kind
from slpy.io.overwriting import Inputs, check_output
from slpy.io.reading import opening
from slpy.io.sentences import renumbered
from slpy.io.writing import keeps_input, render
from slpy.parallel.executor import Executor, then_failure
from slpy.reports.sizes import Size


class Piece(NamedTuple):
    """A chunk, or some of its groups, as one job."""

    chunk: Chunk
    # The first of its output, which carries a table's header.
    is_first: bool
    # The groups to answer, if the answers to the whole chunk would be too large.
    groups: range | None = None


class Written(NamedTuple):
    """The output for one piece."""

    data: bytes
    size: Size
    # Its sentence ids count from 1, as only tokenising shows how many sentences a chunk has.
    needs_ids: bool = False


class Writer(NamedTuple):
    """How a command turns pieces into its output."""

    write: Callable[[Piece], Written]
    # The output's format, for input like this.
    format_for: Callable[[Corpus], str]
    # That of an output with no input.
    usual_format: str
    # Those that an output of bare labels may hold.
    labels: Collection[str] = ()
    # False if it drops annotation of the input that it does not predict.
    keeps_annotation: bool = True

    def kind(self, first: Chunk | None, files: Sequence[str] = ()) -> OutputKind:
        """What the output will be, from a trial on the first few groups of the first chunk.

        It may take the place of `files` if they are one, and it keeps all of that.
        """
        if first is None:
            return data_kind(self.usual_format, b"", labels=self.labels)
        format = self.format_for(first.corpus)
        with silenced():
            start = self.write(Piece(opening(first), is_first=True)).data
        is_fuller = len(files) == 1 and self.keeps_annotation and keeps_input(first.corpus, format)
        return data_kind(format, start, files[0] if is_fuller else None, self.labels)

    def checked(
        self, source: Iterator[Piece], path: str, files: Sequence[str], *others: str
    ) -> Iterator[Piece]:
        """The same pieces of `files`, once it is clear that they may be written to `path`."""
        first: list[Piece] = []

        def kind() -> OutputKind:
            first.extend(islice(source, 1))
            return self.kind(first[0].chunk if first else None, files)

        check_output(path, kind, Inputs([*files, *others]))
        return chain(iter(first), source)


def pieces(
    chunks: Iterable[Chunk],
    format_for: Callable[[Corpus], str],
    check_start: Callable[[Corpus], None] | None = None,
) -> Iterator[Piece]:
    """Look at the first examples of each file. Other chunks are left for a worker to parse."""
    first: tuple[str, str] | None = None
    checked_reader = None
    for index, chunk in enumerate(chunks):
        if chunk.reader is not checked_reader and chunk.corpus.n_rows:
            checked_reader = chunk.reader
            layout = format_for(chunk.corpus)
            first = first or (chunk.name, layout)
            if layout != first[1]:
                raise DataError(
                    f"{chunk.corpus.where(0)}: this file would be written as {layout}, but"
                    f" {first[0]} as {first[1]}; give each its own output"
                )
            if check_start:
                check_start(chunk.corpus)
        yield Piece(chunk, is_first=not index)


def rendered(corpus: Corpus, output_format: str, piece: Piece) -> Written:
    """The output for a piece, from the corpus that was made of it."""
    needs_ids = output_format == "conllu" and piece.chunk.reader.unit is Unit.TEXT
    return Written(render(corpus, output_format, piece.is_first), Size.of(corpus), needs_ids)


def write_all(
    write: Callable[[Piece], Written], source: Iterable[Piece], path: str, executor: Executor
) -> Size:
    """Each piece is flushed when it is done, so that a co-process gets its answer at once."""
    total = Size()
    with open_output(path) as file, executor.map(write, then_failure(source)) as outcomes:
        for outcome in outcomes:
            data, size, needs_ids = outcome.report()
            file.write(renumbered(data, total.groups) if needs_ids and total.groups else data)
            file.flush()
            total += size
    return total
