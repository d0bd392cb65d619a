"""What a reader is told beside the text itself."""

from dataclasses import dataclass

from slpy.base.wording import flag
from slpy.data.kinds import Unit


@dataclass(frozen=True)
class ReadOptions:
    # What the caller takes. With None, any.
    unit: Unit | None = None
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    # A table's first row is data, and its columns go by number.
    no_header: bool = False
    # The format that the model was trained on, which is tried first.
    preferred: str | None = None
    # True if there must be labels. False if they may be missing even from a format that has
    # them, and are never checked.
    labelled: bool | None = True
    # The columns that the user or the model names.
    named_columns: tuple[str, ...] = ()
    # Whether a column file is Malt-TAB. With None, if it has a column of heads.
    malt_tab: bool | None = None
    # What messages put before `format` and `encoding`, as in --predicted-format.
    prefix: str = ""

    @property
    def checks_labels(self) -> bool:
        return self.labelled is not False

    @property
    def may_be_raw(self) -> bool:
        return self.format in ("raw", "raw-lines") or (self.unit is Unit.TEXT and not self.format)

    def flag(self, name: str, value: str | None = None) -> str:
        return flag(self.prefix + name, value)
