"""`inspect`: what a model file holds."""

from slpy.api.estimators.base import load
from slpy.io.output import write_report
from slpy.io.output_kinds import REPORT
from slpy.io.overwriting import Inputs, check_output
from slpy.reports.facts import facts_text


def inspect_file(path: str, top: int | None, as_json: bool) -> None:
    check_output("-", REPORT, Inputs([path]))
    estimator = load(path)
    facts, model = estimator.describe(), estimator.model_
    if top is not None:
        for name, strongest in ("top", model.strongest), ("transitions", model.transitions):
            facts |= {name: strongest(top), f"{name}_negative": strongest(top, -1)}
    write_report("-", facts if as_json else facts_text(facts))
