"""IllinoisSL's .config files: Java properties, with the keys of its SLParameters class."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from os import PathLike
from typing import Any, NamedTuple

from slpy.base.errors import DataError, UsageError
from slpy.base.wording import flag
from slpy.learn.settings import SOLVERS, MeanC, Settings


class Config(NamedTuple):
    settings: Settings
    # The same settings, as they would be typed.
    flags: str
    # One line for each reason why keys of the file were not used.
    notes: list[str]


class _Kind(NamedTuple):
    """How a value is read: `convert` raises KeyError or ValueError on a bad one."""

    convert: Callable[[str], Any]
    expected: str


class _Counterpart(NamedTuple):
    setting: str
    # What IllinoisSL takes when the file is silent.
    default: float


def _choice(values: dict[str, Any]) -> _Kind:
    return _Kind(values.__getitem__, "one of " + ", ".join(values))


_WHOLE = _Kind(int, "a whole number")
_NUMBER = _Kind(lambda text: float(re.sub("[fFdD]$", "", text)), "a number")  # Java's 0.1f
_SWITCH = _Kind(lambda text: {"true": True, "false": False}[text.lower()], "true or false")

_MODEL, _SVM_SOLVER = "LEARNING_MODEL", "L2_LOSS_SSVM_SOLVER_TYPE"
_L1_SOLVER = "L1_LOSS_SSVM_SOLVER_TYPE"
# It is "sgd" too, but its step is twice the hinge's gradient, which doubles its C.
_L1_SVM = "l1-sgd"
_KEYS = {
    _MODEL: _choice(
        {
            "L2LossSSVM": None,
            "L1LossSSVM": _L1_SVM,
            "Pegasos": "sgd",
            "StructuredPerceptron": "perceptron",
            "StructuredPerceptronIPM": "perceptron-ipm",
        }
    ),
    _SVM_SOLVER: _choice(
        {
            "DCDSolver": "dcd",
            "ParallelDCDSolver": "parallel-dcd",
            "DEMIParallelDCDSolver": "demi-dcd",
            "SGDSolver": "sgd",
        }
    ),
    _L1_SOLVER: _choice({"SGDSolver": "sgd"}),
    "C_FOR_STRUCTURE": _NUMBER,
    "LEARNING_RATE": _NUMBER,
    "MAX_NUM_ITER": _WHOLE,
    "NUMBER_OF_THREADS": _WHOLE,
    "STOP_CONDITION": _NUMBER,
    "CHECK_INFERENCE_OPT": _SWITCH,
    "CLEAN_CACHE": _SWITCH,
    "CLEAN_CACHE_ITER": _WHOLE,
    "DCD_CACHE_Y_HEURISTIC_FLAG": _SWITCH,
    "DECAY_LEARNING_RATE": _SWITCH,
    "DEMIDCD_NUMBER_OF_INF_PARSE_BEFORE_UPDATE_WV": _WHOLE,
    "DEMIDCD_NUMBER_OF_UPDATES_BEFORE_UPDATE_BUFFER": _WHOLE,
    "INNER_STOP_CONDITION": _NUMBER,
    "MAX_ITER_INNER": _WHOLE,
    "MAX_ITER_INNER_FINAL": _WHOLE,
    "NUMBER_OF_FEATURE_BITS": _WHOLE,
    "PEGASOS_PERFORM_WEIGHT_VECTOR_PROJECTION": _SWITCH,
    "PROGRESS_REPORT_ITER": _WHOLE,
    "TOTAL_NUMBER_FEATURE": _WHOLE,
    "TRAINMINI": _SWITCH,
    "TRAINMINI_SIZE": _WHOLE,
}
_COUNTERPARTS = {
    "C_FOR_STRUCTURE": _Counterpart("C", 1.0),
    "LEARNING_RATE": _Counterpart("learning_rate", 0.01),
    "MAX_NUM_ITER": _Counterpart("epochs", 250),
    "NUMBER_OF_THREADS": _Counterpart("n_jobs", 0),  # all CPUs, in place of its 16
}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_PROPERTY = re.compile(r"([^\s=:]*)\s*[=:]?\s*(.*)")


def read_config(path: str | PathLike[str], solver: str | None = None) -> Config:
    """The settings that the file stands for. `solver`, if given, overrides the file's."""
    values = dict(_properties(path))
    named = values.get(_MODEL) or values.get(_SVM_SOLVER, "demi-dcd")
    chosen = solver or ("sgd" if named == _L1_SVM else named)
    used = _keys_used_by(Settings(solver=chosen).solver_name)
    settings: dict[str, Any] = {
        _COUNTERPARTS[key].setting: values.get(key, _COUNTERPARTS[key].default) for key in used
    }
    is_l1 = values.get(_MODEL) in ("sgd", _L1_SVM)  # Pegasos has the plain hinge too
    if is_l1 and "slack" in SOLVERS[chosen].options:
        settings["slack"] = "l1"

    unused = values.keys() - {*used, _MODEL, _SVM_SOLVER, *[_L1_SOLVER] * is_l1}
    if values.get(_MODEL) and _SVM_SOLVER in values and not solver:
        unused.add(_SVM_SOLVER)
    reasons: dict[str, list[str]] = {}
    for key in filter(unused.__contains__, values):
        reasons.setdefault(_why_unused(key, chosen), []).append(key)
    notes = [f"{path}: ignored {', '.join(keys)}: {reason}" for reason, keys in reasons.items()]
    shown = given = {"solver": chosen, **settings}
    if "C" in settings and named in ("sgd", _L1_SVM):
        C = MeanC(settings["C"] * (2 if named == _L1_SVM else 1))
        given, shown = given | {"C": C}, given | {"C": f"{C:g}/n"}
        notes.append(f"{path}: its C is for the mean loss, and n is the number of examples")
    return Config(Settings(**given), " ".join(flag(*item) for item in shown.items()), notes)


def _keys_used_by(solver: str) -> list[str]:
    options = SOLVERS[solver].options | {"epochs"}
    if "C" in options:
        options -= {"learning_rate"}  # the file's is a perceptron's, and would stall SGD
    return [key for key, to in _COUNTERPARTS.items() if to.setting in options]


def _why_unused(key: str, solver: str) -> str:
    if key == "STOP_CONDITION" and "tol" in SOLVERS[solver].options:
        return f"it is not a relative duality gap; use {flag('tol')} for that"
    if key in (*_COUNTERPARTS, "STOP_CONDITION", _SVM_SOLVER, _L1_SOLVER):
        return f"not for solver {solver}"
    return "no counterpart in slpy"


def _properties(path: str | PathLike[str]) -> Iterator[tuple[str, Any]]:
    """Each key with its checked value. As in Java, the last of a repeated key counts."""
    try:
        # Only comments can hold more than ASCII, so their encoding does not matter.
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = enumerate(map(str.strip, file), 1)
            for number, line in lines:
                if line and line[0] not in "#!":
                    parts = [line]
                    while parts[-1].endswith("\\"):  # it goes on in the next line
                        parts[-1:] = parts[-1][:-1], next(lines, (0, ""))[1]
                    key, text = map(_unescaped, _PROPERTY.findall("".join(parts))[0])
                    yield key, _checked_value(key, text, f"{path}:{number}")
    except OSError as error:
        raise DataError(f"{path}: cannot read the config file: {error.strerror}") from error


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), text)


def _checked_value(key: str, text: str, where: str) -> Any:
    if key not in _KEYS:
        close = get_close_matches(key[:60].upper(), _KEYS, 1)
        remedy = f"did you mean {close[0]}?" if close else "is this an IllinoisSL config file?"
        raise DataError(f"{where}: unknown key {key[:60]!r}; {remedy}")
    try:
        value = _KEYS[key].convert(text)
        if key in _COUNTERPARTS:
            Settings(**{_COUNTERPARTS[key].setting: value})
    except UsageError as error:
        raise DataError(f"{where}: {key}: {error}") from None
    except (KeyError, ValueError):
        raise DataError(f"{where}: {key} must be {_KEYS[key].expected}, not {text!r}") from None
    return value
