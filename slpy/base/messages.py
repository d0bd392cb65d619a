"""Notes and warnings. They go to a listener if there is one, so that a parent can show a worker's.

With no listener, a warning is a `SlpyWarning` and a note is a record of the `slpy` logger.
"""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import NamedTuple

from slpy.base.printable import printable
from slpy.base.wording import in_python


class SlpyWarning(UserWarning):
    """A result that may not be what the user meant."""


class Message(NamedTuple):
    text: str
    is_warning: bool = False

    def send(self) -> None:
        if listener := _listener.get():
            listener(self)
        elif self.is_warning:
            warnings.warn(in_python(self.text), SlpyWarning, stacklevel=3)
        else:
            logging.getLogger("slpy").info(in_python(self.text))


Listener = Callable[[Message], None]

# One for each thread, since a Dask worker may run several jobs at once.
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def note(text: str) -> None:
    Message(text).send()


def warn(text: str) -> None:
    Message(text, is_warning=True).send()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's notes and warnings to `listener` alone."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def silenced() -> AbstractContextManager[None]:
    """Drop the notes and warnings of a trial, which the real run will repeat."""
    return listening(lambda message: None)


def printing_notes(verbose: bool) -> AbstractContextManager[None]:
    """What `verbose=True` does in Python."""
    return listening(_print_note) if verbose and not _listener.get() else nullcontext()


def print_line(text: str) -> None:
    """One line on standard error, above any progress bar."""
    line = printable(text)
    with suppress(OSError):  # a run is worth more than its commentary
        if "tqdm" in sys.modules:
            sys.modules["tqdm"].tqdm.write(line, sys.stderr)
        else:
            sys.stderr.write(line + "\n")
        sys.stderr.flush()


def _print_note(message: Message) -> None:
    if message.is_warning:
        warnings.warn(in_python(message.text), SlpyWarning, stacklevel=4)
    else:
        print_line(in_python(message.text))
