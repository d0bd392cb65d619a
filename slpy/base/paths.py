"""What names a file."""

from os import PathLike

FilePath = str | PathLike[str]
