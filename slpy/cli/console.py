"""Standard error: notes, warnings and errors, a line each."""

import sys
from contextlib import suppress

from slpy.base.messages import Message, notes_wanted
from slpy.base.printable import printable


class Console:
    """Shows each message once, however many chunks or workers repeat it."""

    def __init__(self) -> None:
        self._shown: set[Message] = set()

    def show(self, message: Message) -> None:
        if message not in self._shown and (message.is_warning or notes_wanted()):
            self._shown.add(message)
            print_line("warning: " * message.is_warning + message.text)


def print_line(text: str) -> None:
    line = printable(text)
    with suppress(OSError):  # a run is worth more than its commentary
        if "tqdm" in sys.modules:
            sys.modules["tqdm"].tqdm.write(line, sys.stderr)  # above the progress bar
        else:
            sys.stderr.write(line + "\n")
        sys.stderr.flush()
