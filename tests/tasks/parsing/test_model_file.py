import copy
import warnings

import numpy as np

from slpy import ModelError
from slpy.io.model_file import read_model, write_model
from slpy.tasks.parsing import features
from slpy.tasks.stored import load_model
from tests.trees import is_tree


def test_a_model_does_not_depend_on_the_built_in_features(model, held_out, tmp_path, monkeypatch):
    model.save(tmp_path / "model")
    for name in "PRUNER", "SECOND_ORDER", "RELATIONS", "_MEANINGS":
        monkeypatch.setattr(features, name, {})
    before, after = (m.predict(held_out) for m in (model, load_model(tmp_path / "model")))
    assert [c.cells() for c in before.values()] == [c.cells() for c in after.values()]


def places(node, path=()):
    """The path to every value. Of a list's items, the first will do."""
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node))[:1]:
            yield from places(node[key], (*path, key))


def damaged(value):
    if isinstance(value, np.ndarray):
        extremes = [0, 255] if value.dtype == np.uint8 else [np.nan, np.inf, -3e38, 9e24, -9e24]
        return [value[:-1], value.astype(np.int64), *(np.full_like(value, x) for x in extremes)]
    if isinstance(value, str):
        return [None, "", "h+9.upos", "x-2.upos", "d.head", "d.form:what", "lemma"]
    if isinstance(value, list):
        return [None, [], value[1:], value * 40]
    return [None, -1, 0, 3, 2**40, float("nan"), "x"]


def test_a_damaged_model_is_refused_or_gives_trees(train, parse, treebank, held_out, tmp_path):
    path, few = tmp_path / "model", held_out.take(np.arange(3))
    train(treebank.take(np.arange(2))).save(path)
    whole, outcomes = read_model(path)[0], []
    for *steps, last in (("model", *place) for place in places(whole["model"])):
        state = parent = copy.deepcopy(whole)
        for step in steps:
            parent = parent[step]
        for value in damaged(parent[last]):
            parent[last] = value
            write_model(path, state)
            try:
                loaded = load_model(path)
            except ModelError:
                outcomes.append("refused")
                continue
            with warnings.catch_warnings(action="ignore"):
                assert all(is_tree(heads, single_root=False) for heads in parse(loaded, few))
            outcomes.append("parsed")
    assert outcomes.count("refused") > outcomes.count("parsed") > 0
