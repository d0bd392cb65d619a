"""How messages are worded: counts, and options as flags in the shell or keywords in Python.

A message carries both spellings between Unicode noncharacters, so it can cross processes as a
plain string. Each front end picks its own.
"""

import re

_BOTH = re.compile("\ufdd0(.*?)\ufdd1(.*?)\ufdd2", re.DOTALL)
_SHORT_FLAGS = {"C": "-C", "model": "-m", "n_jobs": "-j", "output": "-o"}

# How a message that refuses several labels for an example ends.
FOR_SEVERAL_LABELS = (
    "for several, use scikit-learn's OneVsRestClassifier(slpy.Classifier()), or see"
    " examples/multi_label.py"
)


def either(shell: str, python: str) -> str:
    return f"\ufdd0{in_shell(shell)}\ufdd1{in_python(python)}\ufdd2"


def flag(name: str, value: object = None) -> str:
    """`flag("output_format", "text")` is `--output-format text`, or `output_format='text'`."""
    shell = _SHORT_FLAGS.get(name) or "--" + name.replace("_", "-")
    if value is None:
        return either(shell, name)
    return either(shell if value is True else f"{shell} {value}", f"{name}={value!r}")


def in_shell(text: str) -> str:
    return _BOTH.sub(r"\1", text)


def in_python(text: str) -> str:
    return _BOTH.sub(r"\2", text)


def counted(number: int, unit: str) -> str:
    """As in "1 token" and "2,000 passes"."""
    ending = "" if number == 1 else "es" if unit.endswith("s") else "s"
    return f"{number:,} {unit}{ending}"
