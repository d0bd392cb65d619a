import numpy as np
import pytest

from slpy.data.column import Column
from slpy.data.kinds import Unit
from slpy.io.reading import read, stream_all
from slpy.io.writing import render
from slpy.tasks.base import with_answers
from slpy.tasks.registry import TASKS
from tests import models


def conllu(*sentences):
    """CoNLL-U from sentences of `form upos head` words, separated by commas."""
    return "".join(
        "".join(
            f"{i}\t{form}\t_\t{upos}\t_\t_\t{head}\t{'root' if head == '0' else 'dep'}\t_\t_\n"
            for i, (form, upos, head) in enumerate(map(str.split, sentence.split(",")), 1)
        )
        + "\n"
        for sentence in sentences
    )


# For each format: a task that reads it, a clean file, and the options that it needs.
CLEAN = {
    "conllu": ("dep", "# a note\n" + conllu("Le DET 2, café NOUN 0", "Oui INTJ 0, ! PUNCT 1"), {}),
    "columns": ("seq", "Le DT B-NP\ncafé NN I-NP\n\nOui UH O\n! . O\n\n", {}),
    "slash": ("pos", "Le/DT café/NN\nOui/UH !/.\n", {}),
    "ptb-pos": ("pos", "====\n\n[ Le/DT café/NN ]\n./.\n\nOui/UH\n\n!/.\n", {}),
    "ptb": ("dep", "( (NP (DT Le)\n (NN café)) )\n\n( (INTJ (UH Oui) (. !)) )\n", {}),
    "text": ("pos", "Le café est froid\n\nOui !\n", {"labelled": False}),
    "two-line": ("pos", "Le café noir\nDT NN JJ\n\nOui !\nUH .\n", {"format": "two-line"}),
    "svmlight": ("seq", "café qid:1 1:0.5 3:2\nb qid:1 2:1\n\nb qid:2 1:-1\n", {}),
    "crfsuite": ("seq", "DT\tw=Le\tn:2\nNN\tw=café\n\nUH\tw=Oui\tn:3\n", {}),
    "documents": ("multiclass", "drink\tLe café\n\nyes\tOui !\ndrink\tDu thé\n", {}),
    "table": ("multiclass", 'tag,text\nx,"Le café, noir"\n\ny,Oui\n', {"named_columns": ("tag",)}),
    "jsonl": (
        "seq",
        '{"tokens": ["Le", "café"], "tags": ["O", "B-X"]}\n\n{"tokens": ["Oui"], "tags": ["O"]}\n',
        {},
    ),
    "nbest": ("rerank", "2 café\n0.5 a\n1:1 2:3\n1 b\n2:1\n\n1 oui\n0 a\n3:1\n", {}),
}

_TASKS = {Unit.SENTENCE: "pos", Unit.EXAMPLE: "multiclass", Unit.LIST: "rerank"}


def pytest_generate_tests(metafunc):
    if "clean" in metafunc.fixturenames:
        cases = [
            (name, text, models.reading(task, **more)) for name, (task, text, more) in CLEAN.items()
        ]
        metafunc.parametrize("clean", cases, ids=list(CLEAN))


class Files:
    """Reads and renders text by way of files."""

    conllu = staticmethod(conllu)

    def __init__(self, folder):
        self.folder = folder

    def write(self, text, name="in.txt"):
        path = self.folder / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def read(self, text, task, name="in.txt", **options):
        return read([self.write(text, name)], models.reading(task, **options))

    def predict(self, text, task, output=None, name="in.txt", options=None, **answers):
        options = models.reading(task, labelled=False, **options or {})
        return self.render([self.write(text, name)], options, output, **answers).decode()

    def convert(self, text, output, **options):
        return self.render(
            [self.write(text)], models.reading("convert", **options), output
        ).decode()

    @staticmethod
    def render(paths, options, output=None, **answers):
        """Each answer is one cell for all rows, or a list with a cell for each."""
        pieces = []
        for chunk in stream_all(paths, options):
            corpus, task = chunk.corpus, _TASKS.get(options.unit)
            columns = {
                name: Column.of([cells] * corpus.n_rows if isinstance(cells, str) else cells)
                for name, cells in answers.items()
            }
            if columns:
                task = {True: "dep", False: "seq"}.get(options.malt_tab, task)
                corpus = with_answers(TASKS[task], corpus, columns)
            pieces.append(render(corpus, output, header=not pieces))
        return b"".join(pieces)

    def answered(self, paths, options, output=None):
        """The files with one made-up answer throughout."""
        if options.unit is not Unit.LIST:
            return self.render(
                paths, options, output, **{"head" if options.malt_tab else "label": "0"}
            )
        lists = read(paths, options)
        is_first = np.isin(np.arange(lists.n_rows), lists.offsets).astype(np.int32)
        return render(
            with_answers(TASKS["rerank"], lists, {"chosen": Column(is_first, ["0", "1"])}), output
        )

    @staticmethod
    def content(corpus):
        """A corpus as plain values, to compare."""
        content = {name: column.cells() for name, column in corpus.columns.items()}
        content["lengths"] = np.diff(corpus.offsets).tolist()
        if vectors := corpus.vectors:
            pairs = list(zip(vectors.features.cells(), vectors.values.tolist(), strict=True))
            bounds = zip(vectors.offsets, vectors.offsets[1:], strict=False)
            content["vectors"] = [dict(pairs[start:end]) for start, end in bounds]
        return content


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Makes every reader cut its input wherever it can."""
    from slpy.io import reading, source

    monkeypatch.setattr(source, "BLOCK_BYTES", 3)
    for name in ("BLOCK_BYTES", "_READ_BLOCKS", "_SAMPLE_BYTES"):
        monkeypatch.setattr(reading, name, 1)
