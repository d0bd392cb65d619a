"""What is known of the roles of a corpus's columns, beyond their names."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Roles:
    """What a reader, or the user, has found out about where the words and labels are."""

    # In a column file, the first column that may hold words: "2" after token numbers or labels,
    # and else "1". None where the file is too short to tell.
    first: str | None = None
    # The column that evidently holds labels.
    label: str | None = None
    # Where `--use`, or a model, has found the model's inputs. The first is the word.
    sources: Mapping[str, str] = field(default_factory=dict)
