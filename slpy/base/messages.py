"""Notes and warnings as values, so that a worker's can be shown by its parent.

Notes are the `slpy` logger's records. Each thread has its own listener, since a Dask worker may
run several jobs at once, which `warnings.catch_warnings` does not allow.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from slpy.base.errors import SlpyWarning, warn


class Message(NamedTuple):
    text: str
    is_warning: bool = False

    def repeat(self) -> None:
        (warn if self.is_warning else note)(self.text)


Listener = Callable[[Message], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_logger = logging.getLogger("slpy")
_show_unheard_warning = warnings.showwarning


def note(text: str) -> None:
    _logger.info(text)


def want_notes(is_wanted: bool) -> None:
    _logger.setLevel(logging.INFO if is_wanted else logging.WARNING)


def notes_wanted() -> bool:
    return _logger.isEnabledFor(logging.INFO)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's notes and warnings to `listener` alone."""
    _logger.addFilter(_on_note)
    warnings.showwarning = _on_warning
    warnings.simplefilter("always", SlpyWarning)
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def _on_note(record: logging.LogRecord) -> bool:
    if listener := _listener.get():
        listener(Message(record.getMessage()))
    return listener is None


def _on_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    if listener := _listener.get():
        listener(Message(str(message), is_warning=True))
    else:
        _show_unheard_warning(message, *details, **more)
