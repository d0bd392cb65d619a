"""`slpy inspect`."""

from typing import Any

from slpy.api.files import write_report
from slpy.io.output_kinds import REPORT
from slpy.io.overwriting import Inputs, check_output
from slpy.reports.progress import report_line
from slpy.reports.tables import table
from slpy.tasks.base import load_model

# A longer list is cut short in the text; --json has all of it.
_ITEMS_SHOWN = 12


def inspect(path: str, top: int | None, as_json: bool) -> None:
    check_output("-", REPORT, Inputs([path]))
    model = load_model(path)
    facts = {
        "task": model.task,
        "format_version": model.format_version,
        "training_format": model.format,
        "interrupted": model.interrupted,
        **model.describe(),
    }
    strongest = {} if top is None else model.top_features(top)
    if as_json:
        facts["training"] = list(model.training)
        write_report("-", facts if top is None else {**facts, "top": strongest})
        return
    rows = [row for name, value in facts.items() for row in _rows(name.replace("_", " "), value)]
    rows += [("training", report_line(report)) for report in model.training]
    sections = [table([], rows, n_names=2)]
    for target, labels in strongest.items():
        features = [
            (label, feature, f"{weight:.4g}")
            for label, best in labels.items()
            for feature, weight in best
        ]
        sections.append(table([target, "feature", "weight"], features, n_names=2))
    write_report("-", "\n\n".join(sections))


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
