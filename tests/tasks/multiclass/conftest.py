from itertools import count

import pytest

from slpy.io.reading import read
from tests import models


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
        return read(path, models.reading("multiclass", **options))

    return corpus


@pytest.fixture(scope="session")
def train():
    def train(corpus, init=None, dev=None, target=None, use=None, costs=None, **settings):
        options = {"target": target, "use": use, "no_scale": settings.pop("no_scale", False)}
        return models.train("multiclass", corpus, dev, init, settings, costs=costs, **options)

    return train
