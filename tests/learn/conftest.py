import multiprocessing

import pytest

from slpy.parallel.workers import start_method


@pytest.fixture
def start_with():
    def start_with(method):
        multiprocessing.set_start_method(method, force=True)
        start_method.cache_clear()

    before = multiprocessing.get_start_method(allow_none=True)
    yield start_with
    start_with(before)
