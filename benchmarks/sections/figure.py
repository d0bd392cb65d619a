"""Figure 1 of the IllinoisSL paper (Chang et al. 2015): dev accuracy against training time.

A curve's clock is the solver's, for slpy and its peers alike. The parser's curves are those of
`--order 1`, the paper's model. The default parser, which learns in stages, and UDPipe are each one
point, at the time of the whole process.
"""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks import models
from benchmarks.bench import Bench, Model
from benchmarks.picture import redraw
from benchmarks.tables import Listing
from benchmarks.targets import PERCENT, SECONDS
from slpy.reports.curves import Curve

_SOLVERS = ("dcd", "demi-dcd -j 2", "perceptron", "sgd")


def tables(bench: Bench) -> Iterator[Listing]:
    treebank, _ = models.parsing_treebank(bench)
    panels: list[dict[str, Any]] = [
        {"title": "Tagging EWT", "y_label": "XPOS accuracy on dev (%)", "curves": _tagging(bench)},
        {"title": f"Parsing {treebank}", "y_label": "UAS on dev (%)", "curves": _parsing(bench)},
    ]
    saved = bench.output / "curves.json"
    saved.write_text(json.dumps(panels))
    redraw(saved, bench.output / "curves.png")
    cells = [
        [panel["title"], label, SECONDS.template.format(x[-1]), PERCENT.template.format(y[-1])]
        for panel in panels
        for label, x, y in panel["curves"]
    ]
    yield Listing("Where the curves of curves.png end", ("panel", "curve", "time", "dev"), cells)


def _tagging(bench: Bench) -> list[Curve]:
    curves = [_curve(bench, f"slpy {s}", models.tagger_with_dev(bench, s)) for s in _SOLVERS]
    peer = models.crfsuite_tagger(bench, "--dev", bench.ewt.dev)
    return [*curves, _curve(bench, "CRFsuite ap", peer)]


def _parsing(bench: Bench) -> list[Curve]:
    dev = models.parsing_treebank(bench)[1].dev
    curves = []
    for solver in _SOLVERS:
        model = models.parser(bench, "--order", 1, *models.solver_flags(solver), "--dev", dev)
        curves.append(_curve(bench, f"slpy {solver}", model))
    default, peer = models.parser(bench), models.parser(bench, tool=models.UDPIPE)
    for label, model in ("slpy dcd, second order", default), (models.UDPIPE.name, peer):
        seconds = bench.trained(model).seconds
        curves.append(Curve(label, [seconds], [100 * bench.scores(model, dev)["uas"]]))
    return curves


def _curve(bench: Bench, label: str, model: Model) -> Curve:
    """Of the first problem in the log: a parser goes on to its relations."""
    log = bench.trained(model).logs[0]
    passes = [entry for entry in log if entry.get("name") == log[0].get("name")]
    return Curve(label, [e["seconds"] for e in passes], [100 * e["dev"] for e in passes])
