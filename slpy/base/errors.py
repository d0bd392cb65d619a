"""What slpy raises. A message is one line, with the remedy where there is one."""

from slpy.base.wording import in_python


class SlpyError(Exception):
    """The base of every error that slpy raises on purpose."""

    def __init__(self, message: str) -> None:
        super().__init__(in_python(message))
        # With each option spelled for both front ends; see wording.py.
        self.wording = message


class DataError(SlpyError, ValueError):
    """Input that cannot be used. From a file, the message starts with `file:line: `."""


class UsageError(SlpyError, ValueError):
    """An option or argument that is invalid, or at odds with another."""


class ModelError(SlpyError, ValueError):
    """A model that is damaged, too new, not yet trained or made for another task."""


class TaskError(SlpyError):
    """A user's `Task` whose features, loss and decoders disagree."""


class RunError(SlpyError):
    """A run that failed through no fault of its input: a dead worker, a full disk."""
