import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from slpy.io.formats.conllu import Conllu
from slpy.io.reading import stream_all
from slpy.io.source import BLOCK_BYTES
from tests import models


@pytest.fixture(autouse=True)
def _in_scratch_directory(scratch):
    pass


@pytest.fixture
def pos(trained):
    return trained("pos")


@pytest.fixture(scope="session")
def large(samples, tmp_path_factory):
    """CoNLL-U of several chunks, no two of them alike."""
    path = tmp_path_factory.mktemp("large") / "large.conllu"
    text = (samples / "train.conllu").read_text()
    parts = [text.replace("\tthe\tthe\t", f"\tthe{k}\tthe\t") for k in range(30)]
    # Comments take up room, and no time.
    padding = f"# note = {'x' * (Conllu.chunk_blocks * BLOCK_BYTES // 10)}\n"
    path.write_text(padding.join(parts))
    assert len(list(stream_all([path], models.reading("pos")))) > 2
    return path


@pytest.fixture
def start():
    """Starts `slpy ARGUMENTS...` with pipes, in a process group of its own."""
    processes = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "slpy", *map(str, arguments)]
        processes.append(psutil.Popen(command, start_new_session=True, **pipes | options))
        return processes[-1]

    yield start
    for process in processes:
        with suppress(psutil.NoSuchProcess), process:
            process.kill()


@pytest.fixture(scope="session")
def until():
    """Waits for a condition, and returns its value. The limit only keeps a failure from hanging."""

    def until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return value

    return until
