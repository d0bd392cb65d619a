"""The shell and Python give the same files, and each names options in its own way."""

import json
import shutil
from pathlib import Path

import pytest

import slpy as api
from slpy.tasks.registry import TASKS

pytestmark = pytest.mark.usefixtures("scratch")

# Beside its defaults, a task is trained with these.
OPTIONS = {
    "pipeline": {"target": "upos,lemma,head", "use": "upos", "order": 1, "epochs": 2},
    "tok": {"C": 0.5},
    "pos": {"target": "upos,feats", "use": "lemma", "solver": "perceptron", "epochs": 2},
    "seq": {"use": 1, "C": 0.5, "slack": "l1"},
    "lemma": {"use": "upos", "C": 0.5},
    "dep": {"use": "upos,feats", "order": 1, "projective": True, "seed": 3},
    "multiclass": {"costs": "costs", "tol": 0.01},
    "rerank": {"no_scale": True, "patience": 2},
}


def flags(keywords):
    for name, value in keywords.items():
        yield "-C" if name == "C" else "--" + name.replace("_", "-")
        yield from [value] * (value is not True)


def estimator_for(task, **keywords):
    return getattr(api, TASKS[task].estimator)(**keywords)


def test_the_same_model_by_default(each):
    estimator_for(each.task).fit(api.read(each.train)).save("model")
    assert Path("model").read_bytes() == each.model.read_bytes()


def test_the_same_model_with_options_dev_and_init(slpy, each, samples):
    shutil.copy(samples / "topics.cost", "costs")
    keywords, (task, _, train, dev) = OPTIONS[each.task], each
    slpy(task, "train", train, "--dev", dev, "-m", "first", *flags(keywords))
    slpy(task, "train", dev, "--init", "first", "-m", "second")
    first = estimator_for(task, **keywords).fit(api.read(train), dev=api.read(dev))
    second = estimator_for(task).fit(api.read(dev), init=first)
    for name, estimator in ("first", first), ("second", second):
        estimator.save("model")
        assert Path("model").read_bytes() == Path(name).read_bytes()


def test_the_same_predictions_and_scores(slpy, each):
    model, gold = api.load(each.model), api.read(each.test)
    slpy(each.task, "predict", "-m", each.model, each.test, "-o", "shell")
    api.write(predicted := model.annotate(gold), "whole")
    api.predict(model, each.test, "streamed")
    assert Path("shell").read_text() == Path("whole").read_text() == Path("streamed").read_text()
    expected = json.loads(slpy(each.task, "evaluate", each.test, "shell", "--json").out)
    assert dict(api.evaluate(gold, predicted)) == expected
    direct = slpy(each.task, "evaluate", "-m", each.model, each.test).out
    assert f"{api.evaluate(gold, model=model)}\n" == direct


def test_the_same_tuning(slpy, tunable):
    task, _, train, _ = tunable
    command = [task, "tune", train, "-C", 0.001, "-C", 0.1, "--folds", 2, "--epochs", 2]
    expected = json.loads(slpy(*command, "-m", "shell", "--json").out)
    estimator = estimator_for(task, epochs=2)
    tuning = api.tune(estimator, api.read(train), C=[0.001, 0.1], folds=2)
    tuning.estimator.save("python")
    assert dict(tuning) == expected
    assert Path("python").read_bytes() == Path("shell").read_bytes()
    assert (tuning.estimator.C, estimator.C) == (tuning.C, None)


def test_a_tagger_and_a_parser_fit_together(slpy, trained):
    _, pos, train, test = trained("pos")
    slpy("pos", "jackknife", train, "--folds", 2, "-o", "retagged.conllu")
    slpy("dep", "train", "retagged.conllu", "-m", "dep")
    slpy("pos", "predict", "-m", pos, test, "-o", "tagged.conllu")
    expected = slpy("dep", "predict", "-m", "dep", "tagged.conllu").out
    tagger, gold = api.Tagger().fit(api.read(train)), api.read(test)
    parser = api.Parser().fit(api.jackknife(tagger, api.read(train), folds=2))
    parsed = parser.annotate(tagger.annotate(gold))
    api.write(parsed, "out.conllu")
    assert Path("out.conllu").read_text() == expected
    scores = api.evaluate(gold, parsed, punct="upos", target="upos")
    with pytest.warns(api.SlpyWarning, match="lemma .* copied"):
        of_file = api.evaluate(gold, api.read("out.conllu"), punct="upos", target="upos")
    assert dict(of_file) == {**scores, "lemmas": 1}
    assert 0.7 < scores["las"] < scores["upos"] < 1


@pytest.mark.parametrize("task", ["pos", "seq", "multiclass", "rerank"])
def test_the_same_nbest_lists(slpy, trained, task):
    _, model, _, test = trained(task)
    lines = slpy(task, "predict", "-m", model, test, "--nbest", 2).out.splitlines()
    found = api.load(model).predict(api.read(test), nbest=2)
    assert [[one._asdict() for one in best] for best in found] == [
        json.loads(line)["candidates"] for line in lines
    ]


def test_kept_labels(trained):
    tagger, words = api.load(trained("pos").model), [["the", "dog"], []]
    assert tagger.predict(words, keep_labels=[["_", "VERB"], []]) == [["DET", "VERB"], []]
    Path("some.txt").write_text("the/_ dog/VERB\n")
    (sentence,) = tagger.annotate(api.read("some.txt"), keep_labels=True)
    assert [word.upos for word in sentence] == ["DET", "VERB"]


def test_a_message_names_the_flag_or_the_keyword(refused, trained):
    train = trained("seq").train
    assert "as in --target 2" in refused("pos", "train", train, "-m", "m", status=2)
    with pytest.raises(api.UsageError, match=r"as in target=2$"):
        api.Tagger(task="pos").fit(api.read(train))


def test_progress_only_on_request(capfd, samples):
    corpus = api.read(samples / "test.conllu")
    api.Tagger().fit(corpus, log="log")
    assert not capfd.readouterr().err
    api.Tagger(verbose=True).fit(corpus)
    assert capfd.readouterr().err.count(": pass ") == Path("log").read_text().count("\n") > 1


def test_named_weights_add_up_to_the_score(slpy):
    tagger = api.Tagger().fit([[["a"], ["b"]], [["b"], ["b", "c"]]], [["X", "Y"], ["Y", "Z"]])
    weights, transitions = tagger.weights(), tagger.transitions()
    for labels, score in tagger.predict([[["a"], ["b"]]], nbest=9)[0]:
        emitted = sum(weights.get(pair, 0) for pair in zip("ab", labels, strict=True))
        moved = sum(
            transitions.get(pair, 0) for pair in zip(["<start>", labels[0]], labels, strict=True)
        )
        assert emitted + moved == pytest.approx(score, abs=1e-3)
    tagger.save("model")
    facts = json.loads(slpy("inspect", "model", "--top", 1, "--json").out)
    assert facts["transitions"]["label"]["Y"] == [["X", transitions["X", "Y"]]]
    assert (
        facts["top_negative"]["label"]["Y"][0][1]
        == min(w for (_, label), w in weights.items() if label == "Y")
        < 0
    )


def test_a_loaded_model_has_the_settings_that_it_was_given(each):
    estimator_for(each.task, C=0.02, epochs=1, seed=7).fit(api.read(each.train)).save("model")
    assert api.load("model").get_params().items() >= {"C": 0.02, "epochs": 1, "seed": 7}.items()


@pytest.mark.parametrize("estimator", [api.Tagger, api.Lemmatizer, api.Parser])
def test_answers_beside_a_corpus_are_refused_and_not_passed_over(estimator, samples):
    corpus = api.read(samples / "train.conllu")[:10]
    with pytest.raises(api.UsageError, match="give no y"):
        estimator(epochs=1).fit(corpus).score(corpus, [["X"] * len(s) for s in corpus])


def test_new_heads_leave_no_gold_relations(samples):
    gold = api.read(samples / "train.conllu")
    words = [[(word.form, word.upos) for word in sentence] for sentence in gold]
    parser = api.Parser(use="upos").fit(words, [[word.head for word in s] for s in gold])
    assert {word.deprel for sentence in parser.annotate(gold) for word in sentence} == {None}
