"""The `slpy` program. This file sets up the process, before anything slow is imported."""

import gc
import io
import os
import sys
import warnings
from typing import NoReturn

from slpy.base.messages import print_line
from slpy.cli.signals import Interrupts


def main() -> NoReturn:
    interrupts = Interrupts()
    try:
        try:
            interrupts.listen()
            status = _run()
        finally:
            interrupts.is_finished = True
    except KeyboardInterrupt:
        status = 130
    # All output is flushed as it is written. Taking the interpreter apart would only cost time.
    os._exit(status)


def _run() -> int:
    # slpy has no use for BLAS, whose threads are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # imports make no garbage; a command turns it on again
    if sys.stdout is None:  # it was closed, so writing to it must fail
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    elif isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that is cut short would drop the rest in silence.
        sys.stdout = open(sys.stdout.fileno(), "w", closefd=False)  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]

    warnings.showwarning = lambda message, *_, **__: print_line(f"warning: {message}")

    from slpy.cli.app import run

    return run(sys.argv[1:])
