import json

import pytest

from slpy import DataError, UsageError
from slpy.reports.curves import Curve, Panel, draw
from slpy.reports.log_curves import panels_of, plot


def write_log(path, *entries):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return str(path)


def test_logs_become_curves(tmp_path):
    svm = write_log(
        tmp_path / "svm.log",
        {"seconds": 1, "primal": 4, "dual": 2, "dev": 0.5},
        {"seconds": 2, "primal": 3, "dual": 3, "dev": 0.75},
    )
    two = write_log(
        tmp_path / "two.log",
        {"name": "upos", "seconds": 1, "dev": 0.25},
        {"name": "xpos", "seconds": 3, "dev": 0.5},
    )
    scores, gaps = panels_of([svm, two])
    assert scores.curves == [
        ("svm", (1, 2), (0.5, 0.75)),
        ("two (upos)", (1,), (0.25,)),
        ("two (xpos)", (2,), (0.5,)),
    ]
    assert gaps.curves == [("svm", (1,), (0.5,))]
    assert gaps.log_y


@pytest.mark.parametrize(("first", "is_shown"), [(0.5, False), (0.89, True)])
def test_only_a_far_off_first_pass_is_cut_off(tmp_path, first, is_shown):
    entries = ({"seconds": k, "dev": dev} for k, dev in enumerate([first, 0.92, 0.93, 0.94]))
    low, high = panels_of([write_log(tmp_path / "log", *entries)])[0].y_limits
    assert low < 0.92 < 0.94 < high
    assert (low < first) == is_shown


def test_logs_of_one_name_are_told_apart(tmp_path):
    logs = [write_log(tmp_path / run / "log", {"seconds": 1, "dev": 1}) for run in "ab"]
    assert [curve.label for curve in panels_of(logs)[0].curves] == ["a/log", "b/log"]


@pytest.mark.parametrize("line", ["epoch 1", "[1]", '"seconds"', '{"seconds": NaN}', '{"dev": 1}'])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "log").write_text('{"seconds": 1, "dev": 1}\n' + line)
    with pytest.raises(DataError, match="log:2: "):
        panels_of([str(tmp_path / "log")])


def test_refusals(tmp_path):
    log = write_log(tmp_path / "log", {"seconds": 1})
    with pytest.raises(DataError, match="train with --dev"):
        plot([log], str(tmp_path / "a.png"))
    with pytest.raises(UsageError, match=r"\.png"):
        plot([log], str(tmp_path / "a.doc"))


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_pictures_repeat_and_labels_are_plain_text(tmp_path, suffix, start):
    pytest.importorskip("matplotlib")
    panel = Panel("y", [Curve("_a $x^$", [1, 2], [3, 4])], log_x=True, log_y=True)
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        draw([panel], path)
    picture = paths[0].read_bytes()
    assert picture.startswith(start)
    assert picture == paths[1].read_bytes()
    assert suffix == "png" or b"_a $x^$" in picture
