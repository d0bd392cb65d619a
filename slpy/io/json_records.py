"""One object of JSON Lines, and the ways in which annotation tools put tokens and spans in it."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from slpy.data.column import BLANK
from slpy.data.entities import Span, words_in
from slpy.data.passages import NO_CHARACTER

Record = dict[str, Any]

WORD_KEYS = ("tokens", "words", "form")
SPAN_KEYS = ("spans", "entities", "label", "labels")
_SUSPECT_ESCAPE = re.compile(r"\\u(0000|[dD])")


class RecordError(Exception):
    """What is wrong with an object. The reader adds the file and the line."""


class Tokenised(NamedTuple):
    """A text, and where its words start and end."""

    text: str
    starts: list[int]
    ends: list[int]


def parsed(line: str) -> Record:
    if not line.lstrip().startswith("{"):
        raise RecordError("expected a JSON object a line; `jq -c '.[]'` makes that of an array")
    try:
        record: Record = json.loads(line)
    except (RecursionError, ValueError) as error:
        cause = getattr(error, "msg", "it is too large")
        raise RecordError(f"this is not JSON ({cause}); expected an object a line") from None
    if _SUSPECT_ESCAPE.search(line):
        text = json.dumps(record, ensure_ascii=False).replace("\\\\", "").replace("\\u0000", "\0")
        if found := NO_CHARACTER.search(text):
            raise RecordError(f"a string holds {found[0]!a}, which is no character")
    return record


def json_lines(records: Iterable[object]) -> bytes:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # Some readers of JSON Lines end a line at these too.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode(errors="backslashreplace")


def is_cells(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def cell(value: object) -> str:
    if isinstance(value, list | dict):
        raise RecordError(f"found {json.dumps(value):.40}, expected a string or a number")
    return value if isinstance(value, str) else BLANK if value is None else json.dumps(value)


def value_like(label: str, old: object) -> object:
    """A label that is a whole number stays one, unless the file spells its labels as strings."""
    is_number = re.fullmatch(r"0|-?[1-9][0-9]{0,15}", label) and not isinstance(old, str)
    return int(label) if is_number else label


def text_of(record: Record) -> str:
    if not isinstance(text := record.get("text"), str):
        raise RecordError('expected a string under "text", or a list under "tokens"')
    return text


def given_tokens(record: Record, key: str) -> tuple[list[str], Tokenised]:
    """Strings, or Prodigy's objects. With no `text` that holds them, spaces join them."""
    if not isinstance(tokens := record.get(key), list):
        raise RecordError(f'expected a list under "{key}", as in the first line')
    words = [cell(token.get("text") if isinstance(token, dict) else token) for token in tokens]
    text = record.get("text")
    found = _located(text, words) if isinstance(text, str) else None
    if found is None and isinstance(text, str) and span_key(record):
        raise RecordError('the tokens are not those of "text", so the spans cannot be placed')
    found = found or _located(" ".join(words), words)
    assert found
    return [word if word.strip(" \t\r\n") else BLANK for word in words], found


def _located(text: str, words: list[str]) -> Tokenised | None:
    starts, ends, end = [], [], 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            return None
        starts.append(start)
        ends.append(end := start + len(word))
    return Tokenised(text, starts, ends)


def span_key(record: Record) -> str | None:
    """The key with a list of objects or triples; an empty list counts if no key has more."""
    lists = [key for key in SPAN_KEYS if isinstance(record.get(key), list)]
    filled = [key for key in lists if not is_cells(record[key])]
    return next(iter(filled or [key for key in lists if not record[key]]), None)


def given_spans(record: Record, text: str) -> list[Span]:
    key = span_key(record)
    spans = sorted(_span(item, text) for item in record[key]) if key else []
    for first, second in pairwise(spans := list(dict.fromkeys(spans))):
        if second.start < first.end:
            raise RecordError(
                f"the spans at {first.start} and {second.start} overlap, and a word can have only"
                " one label; keep one of them"
            )
    return spans


def _span(item: object, text: str) -> Span:
    values = item
    if isinstance(item, dict):
        ends = (item.get(side, item.get(f"{side}_offset")) for side in ("start", "end"))
        values = [*ends, item.get("label")]
    match values:
        case [int(start), int(end), str() | int() as label] if label != "":
            if not 0 <= start < end <= len(text):
                raise RecordError(
                    f"the span from {start} to {end} is not within the {len(text)} characters of"
                    " the text"
                )
            return Span(start, end, str(label), text[start:end])
    raise RecordError(
        f"found the span {json.dumps(item):.60}, expected a start, an end and a label"
    )


def spelled_spans(spans: list[Span], key: str, words: Tokenised | None) -> list[object]:
    """As the tool that uses this key writes them. Prodigy numbers its tokens too."""
    if key in ("label", "labels"):
        return [[span.start, span.end, span.label] for span in spans]
    found: list[object] = []
    for span in spans:
        item = span._asdict()
        if key == "entities":
            item |= {"start_offset": span.start, "end_offset": span.end}
        if words and (inside := words_in(span.start, span.end, words.starts, words.ends)):
            item |= {"token_start": inside[0], "token_end": inside[-1]}
        found.append(item)
    return found
