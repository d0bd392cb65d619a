"""Lexicon files: `entry TAB class`, and the other shapes in which such lists are saved."""

import csv
import os
import re

from slpy.base.errors import DataError
from slpy.base.paths import FilePath
from slpy.io.source import read_lines, suffix_of

# As Brown clustering writes them: a path in the tree of clusters, a word, and its count.
_PATH = re.compile(r"([01]+)\t([^\t]+)\t[0-9]+")
# As word2vec writes its classes.
_NUMBERED = re.compile(r"\S+ [0-9]+")


def read_lexicon(path: FilePath) -> list[tuple[str, str]]:
    """Each entry with its class. In a plain list of entries, that is the file's name."""
    name = os.fspath(path)
    lines = {k: line for k, line in enumerate(read_lines(name), 1) if not _is_skipped(line)}
    if not lines:
        raise DataError(f"{name}: the lexicon has no entries")
    if all(_PATH.fullmatch(line) for line in lines.values()):
        return [(line.split("\t")[1], line.split("\t")[0]) for line in lines.values()]
    if any("\t" in line.strip() for line in lines.values()):
        rows = {k: line.split("\t") for k, line in lines.items() if "\t" in line or line[0] != "#"}
    elif suffix_of(name) == ".csv":
        rows = _csv_rows(name, lines)
    elif all(_NUMBERED.fullmatch(line.strip()) for line in lines.values()):
        rows = {k: line.split() for k, line in lines.items()}
    else:
        rows = {k: [line] for k, line in lines.items()}
    cells = {k: _trimmed(row) for k, row in rows.items() if any(map(str.strip, row))}
    if all(len(row) == 1 for row in cells.values()):
        stem = os.path.basename(name).partition(".")[0] or "listed"
        return [(entry, stem) for (entry,) in cells.values()]
    for number, row in cells.items():
        if len(row) != 2 or not row[0]:
            found = f"{len(row)} columns" if len(row) > 2 else "no class" if row[0] else "no entry"
            raise DataError(f"{name}:{number}: found {found}, expected an entry and its class")
    return [(entry, kind) for entry, kind in cells.values()]


def _is_skipped(line: str) -> bool:
    """`#` starts a comment, but may also be an entry, or begin a hashtag."""
    return not line.strip() or (line.split()[0].strip("#") == "" and "\t" not in line)


def _csv_rows(name: str, lines: dict[int, str]) -> dict[int, list[str]]:
    delimiter = ";" if all(";" in line for line in lines.values()) else ","
    rows = {}
    for number, line in lines.items():
        try:
            (rows[number],) = csv.reader([line], delimiter=delimiter, strict=True)
        except csv.Error as error:
            raise DataError(f"{name}:{number}: this is not a row of CSV: {error}") from None
    return rows


def _trimmed(row: list[str]) -> list[str]:
    """Without the empty cells that a spreadsheet leaves at the end."""
    cells = [cell.strip() for cell in row]
    while not cells[-1]:
        cells.pop()
    return cells
