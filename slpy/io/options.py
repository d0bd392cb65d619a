"""What a reader is told beside the text itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    # pos, seq, dep, multiclass, rerank or convert.
    task: str
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    # The format that the model was trained on, which is tried first.
    preferred: str | None = None
    # False for input to `predict`, whose gold answer may be missing and is never checked.
    labelled: bool = True
    # The names given to --target and --use, or stored in the model.
    named_columns: tuple[str, ...] = ()
    # The flag that messages advise.
    format_flag: str = "--format"

    @property
    def needs_labels(self) -> bool:
        return self.labelled and self.task != "convert"
