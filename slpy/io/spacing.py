"""A surface in CoNLL-U: ranges, paragraph comments, and the white space that MISC records."""

import re
from functools import partial

import numpy as np

from slpy.base.arrays import Ids, Offsets, offsets_of, places_in_groups
from slpy.base.errors import DataError
from slpy.data.column import BLANK, Column, whole_numbers
from slpy.data.surface import DOCUMENT, PARAGRAPH, Surface, lengths_of
from slpy.data.tokens import as_form, pieces_of
from slpy.io.slices import Slices, weave

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPED = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}")
_OPENERS = ((PARAGRAPH, "newpar"), (DOCUMENT, "newdoc"))
OPENING_COMMENTS = ["", "# newpar\n", "# newdoc\n# newpar\n"]


def read_surface(data: bytes, rows: Offsets, offsets: Offsets, name: str, line: int) -> Surface:
    """Of CoNLL-U that starts at `line`, and whose words are on the lines `rows`, from 0."""
    lines = Slices.lines(data).strip()
    token_rows = _token_rows(lines, rows, offsets, name, line)
    is_first = np.diff(token_rows, prepend=-1) > 0
    owners = np.cumsum(is_first) - 1
    sentences = offsets_of(is_first)[offsets]
    tokens = lines.take(token_rows[is_first])
    misc = tokens.field(9).strip().column()
    forms = _spelled(tokens.field(1).strip().column(), misc)
    gaps = misc.map(_space_after)
    lengths = lengths_of(forms.strings).take(forms.ids)
    places = offsets_of(lengths + lengths_of(gaps.strings).take(gaps.ids))
    starts = places[:-1] - np.repeat(places[sentences[:-1]], np.diff(sentences))
    lasts = sentences[1:] - 1
    text = weave(Slices.of(forms), Slices.of(gaps)).data.decode()
    bounds = zip(places[sentences[:-1]].tolist(), (places[lasts] + lengths[lasts]), strict=True)
    return Surface(
        offsets,
        [text[start:end] for start, end in bounds],
        misc.take(sentences[:-1]).compact().map(partial(_spaces, "SpacesBefore")).cells(),
        gaps.take(lasts).cells(),
        _opens(lines, rows[offsets[:-1]]),
        starts[owners],
        (starts + lengths)[owners],
    )


class Tokens:
    """The tokens of a surface, as CoNLL-U spells them. All but the offsets are [token]."""

    def __init__(self, surface: Surface) -> None:
        # Each token's first word, and each sentence's first token; both with the end.
        self.words = np.append(np.flatnonzero(surface.opens_token), len(surface.starts))
        self.sentences = np.searchsorted(self.words, surface.offsets)
        starts, ends = (places[self.words[:-1]] for places in surface.places())
        nexts = np.roll(starts, -1)
        lasts = self.sentences[1:] - 1
        nexts[lasts] = ends[lasts] + lengths_of(surface.after)
        self._spelled, self._gaps = pieces_of(surface.text, (starts, ends), (ends, nexts))
        self._before = surface.before
        self.forms = self._spelled.map(as_form)

    def word_forms(self, forms: Column) -> Column:
        """[word]: a token as it is spelled, or else the words that it stands for."""
        sizes = np.diff(self.words)
        ids = np.where(
            np.repeat(sizes == 1, sizes),
            np.repeat(self.forms.ids, sizes),
            forms.ids + len(self.forms.strings),
        )
        return Column.join([Column(ids.astype(np.int32), self.forms.strings + forms.strings)])

    def texts(self) -> Slices:
        """[sentence], on one line."""
        is_spaced = self._gaps.matches(bool).astype(np.int32)
        is_spaced[self.sentences[1:] - 1] = 0
        gaps = Slices.of(Column(is_spaced, ["", " "]))
        return weave(Slices.of(self.forms), gaps).merge(self.sentences)

    def misc(self) -> Column:
        usual = self._gaps.map(_written_gap)
        ids, strings = usual.ids, list(usual.strings)
        odd = np.flatnonzero(self._spelled.matches(lambda token: token != as_form(token))).tolist()
        firsts = zip(self.sentences.tolist(), self._before, strict=False)
        for token, attribute in [
            *((token, f"SpacesBefore={_escaped(space)}") for token, space in firsts if space),
            *((token, f"SpacesInToken={_escaped(self._spelled.cell(token))}") for token in odd),
        ]:
            strings.append(merged(strings[ids[token]], attribute))
            ids[token] = len(strings) - 1
        return Column.join([Column(ids, strings)])


def merged(*cells: str) -> str:
    """One MISC cell with the attributes of all."""
    return "|".join(cell for cell in cells if cell != BLANK) or BLANK


def _token_rows(lines: Slices, rows: Offsets, offsets: Offsets, name: str, line: int) -> Offsets:
    """[word]: its own line, or that of its range."""
    ids = lines.field(0).strip()
    ranges = np.flatnonzero((ids.count("-") > 0) & ~lines.starts_with(b"#"))
    low, high = (whole_numbers(part.column()) for part in ids.take(ranges).partition("-"))
    firsts, sizes = np.searchsorted(rows, ranges), high - low + 1
    places = np.append(places_in_groups(offsets), 0)
    is_sound = (
        (sizes > 0)
        & (places[firsts] == low)
        & (places.take(firsts + sizes - 1, mode="clip") == high)
        & (firsts + sizes <= np.append(firsts[1:], len(rows)))
        & (lines.take(ranges).field(1).strip().lengths > 0)
    )
    if not is_sound.all():
        row = int(ranges[is_sound.argmin()])
        raise DataError(
            f"{name}:{line + row}: the range {ids.text(row)} must have a FORM, and stand just"
            " before its words"
        )
    token_rows = rows.copy()
    token_rows[np.repeat(firsts, sizes) + places_in_groups(offsets_of(sizes)) - 1] = np.repeat(
        ranges, sizes
    )
    return token_rows


def _opens(lines: Slices, firsts: Offsets) -> Ids:
    opens = np.zeros(len(firsts) + 1, np.int32)
    for kind, word in _OPENERS:
        found = lines.starts_with(f"# {word}".encode()) | lines.starts_with(f"#{word}".encode())
        opens[np.searchsorted(firsts, np.flatnonzero(found))] = kind
    return opens[:-1]


def _spelled(forms: Column, misc: Column) -> Column:
    rows = np.flatnonzero(misc.matches(lambda cell: "SpacesInToken=" in cell)).tolist()
    if not rows:
        return forms
    cells = forms.cells()
    for row in rows:
        if as_form(spelled := _attribute("SpacesInToken", misc.cell(row))) == cells[row]:
            cells[row] = spelled
    return Column.verbatim(cells)


def _space_after(misc: str) -> str:
    return "" if "SpaceAfter=No" in misc.split("|") else _spaces("SpacesAfter", misc) or " "


def _spaces(key: str, misc: str) -> str:
    """Some treebanks keep markup there too, which is no part of the text."""
    value = _attribute(key, misc)
    return value if value.isspace() else ""


def _attribute(key: str, misc: str) -> str:
    value = f"|{misc}".partition(f"|{key}=")[2].partition("|")[0]
    return _ESCAPE.sub(lambda found: _UNESCAPED.get(found[0]) or chr(int(found[0][2:], 16)), value)


def _written_gap(gap: str) -> str:
    return BLANK if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(c) or (f"\\u{ord(c):04X}" if c.isspace() else c) for c in text)
