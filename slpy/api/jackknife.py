"""`slpy pos jackknife`."""

from functools import partial

import numpy as np

from slpy.api.recipe import Recipe, Request
from slpy.api.streaming import Piece, Writer, Written, pieces
from slpy.base.errors import DataError
from slpy.base.messages import note
from slpy.data.column import Column
from slpy.data.folds import Folds
from slpy.io.output import open_output
from slpy.io.reading import join_chunks, stream_all
from slpy.io.source import shown_name
from slpy.io.writing import check_output_format, render
from slpy.parallel.executor import Executor
from slpy.reports.sizes import Size
from slpy.tasks.base import Answers, TrainingData


def jackknife(
    request: Request, path: str, output_format: str | None, n_folds: int, executor: Executor
) -> None:
    recipe = request.recipe().for_parts()
    writer = Writer(partial(_with_dummy_tags, recipe, output_format), output_format)
    source = pieces(stream_all(request.files, recipe.reading), output_format)
    # No input may be replaced: its gold tags would be lost.
    chunks = [piece.chunk for piece in writer.checked(source, path, (), *request.inputs)]
    if not chunks:
        raise DataError(f"{shown_name(request.files[0])}: no examples to train on")
    corpus = join_chunks(chunks)
    check_output_format(recipe.reading.task, corpus.format, output_format)
    note(f"read {Size.of(corpus).text(recipe.reading.task)}")
    folds = Folds.in_order(corpus, n_folds)
    parts: list[Answers] = []
    with executor.map(partial(_retag, recipe, folds), range(n_folds)) as outcomes:
        for fold, outcome in enumerate(outcomes):
            outcome.repeat_warnings()
            parts.append(outcome.value())
            note(f"tagged fold {fold + 1} of {n_folds}: {', '.join(parts[-1])}")
    if any(part.keys() != parts[0].keys() for part in parts):
        raise DataError(
            f"{corpus.name}: a column is filled in one fold only; name the others with --target"
        )
    answers = {name: Column.join([part[name] for part in parts]) for name in parts[0]}
    with open_output(path) as file:
        start = 0
        for chunk in chunks:
            rows = start + np.arange(chunk.corpus.n_rows)
            new = {name: column.take(rows) for name, column in answers.items()}
            file.write(render(chunk, new, output_format))
            start += len(rows)


def _with_dummy_tags(recipe: Recipe, output_format: str | None, piece: Piece) -> Written:
    """What the output will look like, before there is a model to ask."""
    corpus = piece.chunk.corpus
    filled = [n for n in ("upos", "xpos") if n in corpus.columns and corpus.columns[n].is_filled()]
    names = [name.lower() for name in recipe.options.get("target", filled or ["xpos"])]
    tags = Column(np.zeros(corpus.n_rows, np.int32), ["X"])
    return Written(render(piece.chunk, dict.fromkeys(names, tags), output_format), Size())


def _retag(recipe: Recipe, folds: Folds, fold: int) -> Answers:
    return recipe.train(TrainingData(folds.rest(fold))).predict(folds.held_out(fold))
