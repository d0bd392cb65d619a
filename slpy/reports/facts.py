"""What `inspect` says of a model, as text."""

from collections.abc import Mapping
from typing import Any

from slpy.reports.progress import report_line
from slpy.reports.tables import table

# A longer list is cut short in the text; the JSON has all of it.
_ITEMS_SHOWN = 12
# The keys of named weights, with what each row names. Each one's lowest weights follow it.
_WEIGHTS = {"top": "feature", "transitions": "after"}


def facts_text(facts: Mapping[str, Any]) -> str:
    apart = ("training", *_WEIGHTS, *(f"{key}_negative" for key in _WEIGHTS))
    shown = {name.replace("_", " "): value for name, value in facts.items() if name not in apart}
    rows = [row for name, value in shown.items() for row in _rows(name, value)]
    rows += [("training", report_line(report)) for report in facts["training"]]
    sections = [table([], rows, n_names=2)]
    for key, title in _WEIGHTS.items():
        for target, labels in facts.get(key, {}).items():
            lowest = facts[f"{key}_negative"].get(target, {})
            weights = [
                (label, name, f"{weight:.4g}")
                for label, highest in labels.items()
                for name, weight in [*highest, *reversed(lowest.get(label, []))]
            ]
            sections.append(table([target, title, "weight"], weights, n_names=2))
    return "\n\n".join(sections)


def _rows(name: str, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        parts = list(value.items())
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        parts = list(enumerate(value, 1))
    else:
        return [(name, _text(value))]
    return [row for key, part in parts for row in _rows(f"{name} {key}", part)]


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        more = f" ... ({len(value):,} in all)" * (len(value) > _ITEMS_SHOWN)
        return "  ".join(map(_text, value[:_ITEMS_SHOWN])) + more or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "none" if value is None else str(value)
