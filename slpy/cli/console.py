"""Standard error: notes, warnings and errors, a line each."""

from slpy.base.messages import Message, print_line
from slpy.base.wording import in_shell


class Console:
    """Shows each message once, however many chunks or workers repeat it."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._shown: set[Message] = set()

    def show(self, message: Message) -> None:
        if message not in self._shown and (message.is_warning or not self._quiet):
            self._shown.add(message)
            print_line("warning: " * message.is_warning + in_shell(message.text))
