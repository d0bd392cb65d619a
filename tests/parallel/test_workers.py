import subprocess
import sys
from dataclasses import dataclass
from mmap import PAGESIZE

import numpy as np
import pytest

from slpy._ext.base.pages import HUGE_PAGE
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers


@dataclass
class Add:
    shared: SharedArray

    def __call__(self, amount):
        self.shared.array += amount


@pytest.mark.parametrize("size", [1, 2 * HUGE_PAGE, 2 * HUGE_PAGE + 1, 3 * HUGE_PAGE])
def test_every_byte_starts_at_zero_and_is_shared(size):
    shared = SharedArray(size, np.uint8)
    workers = Workers(1, Add(shared))
    try:
        shared.array += 1
        workers.send(0, 2)
        workers.receive(0)
    finally:
        workers.close()
    assert np.array_equal(shared.array, np.full(size, 3))


def test_a_detached_part_keeps_its_values_and_is_shared_no_more():
    shared = SharedArray(3 * PAGESIZE, np.uint8)
    shared.array += 1
    workers = Workers(1, Add(shared))
    try:
        shared.detach(slice(PAGESIZE, 2 * PAGESIZE))
        workers.send(0, 2)
        workers.receive(0)
    finally:
        workers.close()
    assert np.array_equal(shared.array, np.repeat([3, 1, 3], PAGESIZE))


def output_of(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)


def test_workers_start_by_the_method_that_their_array_was_made_for():
    program = """
import multiprocessing
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers
from tests.parallel.test_workers import Add
shared = SharedArray(1, int)
multiprocessing.set_start_method("forkserver")  # as making a lock does, from Python 3.14 on
workers = Workers(1, Add(shared))
workers.send(0, 2)
workers.receive(0)
print(shared.array)
"""
    assert output_of(program) == "[2]\n"


def test_a_progress_bar_chooses_no_start_method():
    program = """
import multiprocessing, pty, sys
from slpy.reports.progress import Progress
sys.stderr = open(pty.openpty()[1], "w")
Progress(None, verbose=True).started("upos", 3)
print("tqdm" in sys.modules, multiprocessing.get_start_method(allow_none=True))
"""
    assert output_of(program) == "True None\n"
