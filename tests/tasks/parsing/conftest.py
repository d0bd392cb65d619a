from functools import partial
from itertools import pairwise

import pytest

from slpy.io.reading import read
from tests import models


@pytest.fixture(scope="session")
def treebank(samples):
    return read(samples / "train.conllu", models.reading("dep"))


@pytest.fixture(scope="session")
def held_out(samples):
    return read(samples / "test.conllu", models.reading("dep"))


@pytest.fixture(scope="session")
def train():
    return partial(models.train, "dep")


@pytest.fixture(scope="session")
def model(train, treebank):
    return train(treebank)


@pytest.fixture(scope="session")
def parse():
    """A model's heads, sentence by sentence."""

    def parse(model, corpus):
        heads = list(map(int, model.predict(corpus)["head"].cells()))
        return [heads[start:end] for start, end in pairwise(corpus.offsets)]

    return parse


@pytest.fixture
def corpus_of(tmp_path):
    """Reads sentences of "word/UPOS/head/relation" tokens, by way of a CoNLL-U file."""

    def corpus_of(*sentences, name="input.conllu", labelled=True):
        lines = []
        for sentence in sentences:
            for number, token in enumerate(sentence.split(), 1):
                word, tag, head, relation = [*token.split("/"), "_", "_", "_"][:4]
                lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
            lines.append("\n")
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
        return read(tmp_path / name, models.reading("dep", "conllu", labelled=labelled))

    return corpus_of
