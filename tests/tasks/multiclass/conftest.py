from itertools import count

import pytest

from slpy.io.options import ReadOptions
from slpy.io.reading import read
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.multiclass.model import MulticlassModel


@pytest.fixture
def write(tmp_path):
    numbers = count()

    def write(text, suffix=".txt"):
        path = tmp_path / f"file{next(numbers)}{suffix}"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def corpus(write):
    """Reads a path, or a text as if it were a file."""

    def corpus(source, suffix=".txt", **options):
        path = write(source, suffix) if isinstance(source, str) else source
        return read(path, ReadOptions("multiclass", **options))

    return corpus


@pytest.fixture(scope="session")
def train():
    def train(corpus, init=None, dev=None, target=None, use=None, costs=None, **settings):
        options = {"target": target, "use": use, "no_scale": settings.pop("no_scale", False)}
        data, trainer = TrainingData(corpus, dev), Trainer(Settings(**settings))
        return MulticlassModel.train(data, trainer, init, costs=costs, **options)

    return train
