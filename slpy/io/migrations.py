"""How the state of a model in an older format version becomes that of today's.

A step edits plain dicts and imports no task, so it stays right however the tasks change.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np


def migrate(state: dict[str, Any], version: int) -> None:
    """Bring a whole model's state, saved in `version`, up to date in place."""
    for step in _STEPS[version - 1 :]:
        step(state)


def _version_1_to_2(state: dict[str, Any]) -> None:
    model, state["parameters"] = state["model"], {}
    if state["task"] == "multiclass" and model["input"]["kind"] == "columns":
        for part in model["input"]["parts"]:
            if part["kind"] == "number":
                part.setdefault("marks_missing", False)
                part.update(lowest=-1e30, highest=1e30, linear_within=1e30)
            else:
                part["weighting"] = {"repeats": 0.0, "phrase": 1.0, "piece": 0.5, "fewest_texts": 1}
    if state["task"] == "multiclass":
        model["costs"].update(has_wildcard=False, other_answers=[])
        # The SVM's margin of 1 is typically worth about so many nats.
        model.update(calibration={"scale": 4.0}, weighs_costs=False)
    if state["task"] != "custom":
        model["schema"] = _schema_of_version_1(state["task"], state["format"], model)
    if state["task"] in ("pos", "seq"):
        model["has_integer_labels"] = False
        # The scales that dev files chose for default models. A perceptron's scores are larger.
        is_svm = not any("perceptron" in report["solver"] for report in state["training"])
        for chain in model["chains"]:
            scale = 3.0 if chain["scheme"] else 5.5
            chain["calibration"] = {"scale": scale if is_svm else scale / 3}
    if state["task"] in ("pos", "seq", "multiclass"):
        model["dense"] = None
    if window := model.get("window"):
        window["lexicons"], window["dictionary"] = [], None
        for name in "templates", "strings":
            window[f"feature_{name}"] = window.pop(f"witness_{name}")
    if state["task"] == "dep":
        for stage in filter(None, (model["heads"], model["heads"]["pruner"], model["relations"])):
            _rename_parser_attributes(stage["table"]["templates"]["families"])
        model["heads"]["calibration"] = _calibration(state, "heads", 2.5, 0.01, 2.0)
        model["bilinear"] = None
        if relations := model["relations"]:
            relations["dense"] = np.zeros((0, -(-len(relations["labels"]) // 8) * 8), np.float32)
            relations["calibration"] = _calibration(state, "relations", 2.5, 0.02, 2.0)
            relations["exclusive"] = np.zeros((len(relations["labels"]),) * 2, np.uint8)
    # Where each task keeps the features of input that brings its own, which were not scaled.
    place = {"multiclass": "input", "rerank": "features", "pos": "named", "seq": "named"}
    if "names" in (features := model.get(place.get(state["task"]), {})):
        state["parameters"]["no_scale"] = True
        features["scaling"] = {
            "features": np.empty(0, np.int32),
            "table": np.empty((0, 4)),
            "is_dense": np.empty(0, np.uint8),
            "bound": None,
        }


def _calibration(
    state: dict[str, Any], problem: str, svm: float, rate: float, perceptron: float
) -> dict[str, float]:
    """The usual scale of an SVM's scores, or that of a perceptron's at the learning rate `rate`."""
    for report in state["training"]:
        if report["name"] == problem and report["solver"].startswith("perceptron"):
            return {"scale": perceptron * rate / report["learning_rate"]}
    return {"scale": svm}


def _rename_parser_attributes(families: dict[str, list[str]]) -> None:
    """The parser had a `lower` and a `shape` of its own, which were not the tagger's."""
    for old, new in ("lower", "normalised"), ("shape", "initial"):
        for templates in families.values():
            templates[:] = [re.sub(rf":{old}\b", f":{new}", template) for template in templates]


def _schema_of_version_1(task: str, format: str, model: dict[str, Any]) -> dict[str, Any]:
    """Each task kept its columns in places of its own."""
    inputs: list[str] = []
    targets, is_text = ["label"], True
    if task in ("pos", "seq"):
        inputs = model["window"]["columns"] if "window" in model else []
        targets = [chain.pop("target") for chain in model["chains"]]
        model["groups"] = [[target] for target in targets]
    elif task == "dep":
        inputs = ["form", *model["columns"]["use"]]
        targets = ["head", "deprel"] if model["relations"] else ["head"]
        model["tags"] = model.pop("columns")["tags"]
    elif task == "multiclass":
        inputs, targets = model["input"].pop("columns", []), [model.pop("target")]
        is_text = [part["kind"] for part in model["input"].get("parts", [])] == ["text"]
    naming = {"conllu": "conllu", "table": "header"}.get(format)
    return {
        "naming": naming or ("numbers" if targets[0].isdigit() else "loose"),
        "inputs": inputs,
        "targets": targets,
        "word": inputs[0] if inputs and is_text else None,
        "first": "1" if inputs[:1] == ["1"] else None,
        "matrix": {"width": model.pop("matrix_width", None), "names": None},
        "embeddings": None,
    }


# Step k leads from version k + 1 to the next.
_STEPS: tuple[Callable[[dict[str, Any]], None], ...] = (_version_1_to_2,)
