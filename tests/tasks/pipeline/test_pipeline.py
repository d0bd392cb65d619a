import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from udtools import udeval

import slpy as api
from slpy.features.encoder.encoding import embeddings_of
from slpy.io.model_file import read_model, write_model
from slpy.reports.progress import Progress
from slpy.tasks import embedding
from slpy.tasks.pipeline.jobs import Stage

pytestmark = pytest.mark.usefixtures("scratch")

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
QUICK = ["--epochs", 2, "--order", 1]
MARKED = """\
# sent_id = own
# text = Don't go!
1-2	Don't	_	_	_	GOLD=1	_	_	_	Gloss=GOLD
1	Do	GOLD	GOLD	GOLD	GOLD=1	3	GOLD	3:GOLD	NE=GOLD
2	n't	GOLD	GOLD	GOLD	GOLD=1	3	GOLD	3:GOLD	ConfUpos=GOLD
3	go	GOLD	GOLD	GOLD	GOLD=1	0	GOLD	0:GOLD	Gloss=GOLD|SpaceAfter=No
3.1	GOLD	GOLD	GOLD	GOLD	GOLD=1	_	_	3:GOLD	_
4	!	GOLD	GOLD	GOLD	GOLD=1	3	GOLD	3:GOLD	_

"""


@pytest.fixture
def whole(trained):
    return trained("pipeline")


def without(path, *names):
    """A copy of a treebank with these columns blank. Without MISC it has no text at all."""
    rows = [line.split("\t") for line in path.read_text().split("\n")]
    if "misc" in names:
        rows = [row for row in rows if row[0].isdigit() or not row[0]]
    for row in (row for row in rows if len(row) > 1):
        row[:] = ["_" if name in names else cell for name, cell in zip(COLUMNS, row, strict=True)]
    Path("less.conllu").write_text("\n".join(map("\t".join, rows)))
    return "less.conllu"


def filled(conllu):
    rows = [line.split("\t") for line in conllu.split("\n") if "\t" in line]
    return {name for row in rows for name, cell in zip(COLUMNS, row, strict=True) if cell != "_"}


def raw(treebank):
    Path("raw.txt").write_text(api.read(treebank).surface.raw_text())
    return "raw.txt"


def test_the_scores_from_raw_text_are_udevals(slpy, whole):
    # So little training makes mistakes at every level.
    api.write(api.read(whole.train)[:12], "few.conllu")
    slpy("pipeline", "train", "few.conllu", "-m", "m", *QUICK)
    slpy("pipeline", "predict", "-m", "m", raw(whole.train), "-o", "out")
    official = udeval.evaluate(*(udeval.load_conllu_file(str(p)) for p in (whole.train, "out")))
    assert official["Words"].f1 < 1
    for arguments in [whole.train, "out"], ["-m", "m", whole.train]:
        ours = json.loads(slpy("pipeline", "evaluate", *arguments, "--json").out)
        for name in official.keys() - {"ELAS", "EULAS"}:
            assert ours[name.lower()] == pytest.approx(official[name].f1), name


def test_the_output_is_valid_at_level_2(slpy, whole):
    odd = "\n\n  See https://a.example/?b=1 😀 or\tdon't.\u00a0Ça va?\n\n\n你好。 # _ | \\ \n"
    Path("raw.txt").write_text(Path(raw(whole.test)).read_text() + odd)
    for number, source in enumerate(["raw.txt", whole.test]):
        slpy("pipeline", "predict", "-m", whole.model, source, "-o", f"{number}.conllu")
        program = Path(sys.executable).with_name("udvalidate")
        command = [program, "--lang", "ud", "--level", "2", f"{number}.conllu"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert "*** PASSED ***" in result.stderr + result.stdout, result.stderr


@pytest.mark.parametrize(
    ("lacking", "stages"),
    [
        ("xpos feats", "tok pos lemma dep"),
        ("lemma deprel", "tok pos dep"),
        ("head deprel", "tok pos lemma"),
        ("upos xpos feats", "tok lemma dep"),
        ("lemma upos xpos feats head deprel", "tok"),
        ("misc", "pos lemma dep"),
    ],
)
def test_it_learns_what_the_treebank_has(slpy, whole, lacking, stages):
    train = without(whole.test, *lacking.split())
    slpy("pipeline", "train", train, "-m", "m", "--epochs", 2)
    assert list(api.load("m").describe()["stages"]) == stages.split()
    expected = {*COLUMNS} - {*lacking.split(), "deps"} | {"misc"}
    for source in raw(whole.test), whole.test:
        assert filled(slpy("pipeline", "predict", "-m", "m", source).out) == expected
    slpy("pipeline", "evaluate", "-m", "m", train)


@pytest.mark.parametrize("target", ["upos", "lemma", "upos,xpos,feats,lemma,head"])
def test_no_gold_annotation_survives(slpy, whole, target):
    Path("gold.conllu").write_text(MARKED)
    slpy("pipeline", "train", whole.test, "-m", "m", "--target", target, "--epochs", 1)
    out = slpy("pipeline", "predict", "-m", "m", "gold.conllu").out
    assert "GOLD" not in out
    assert ("head" in filled(out)) == ("head" in target)
    assert out.startswith("# sent_id = own\n# text = Don't go!\n1-2\tDon't\t")
    assert out.count("\tSpaceAfter=No\n") == 1
    annotated = api.load("m").annotate(api.read("gold.conllu"))
    assert not any("GOLD" in "".join(column.cells()) for column in annotated.columns.values())
    api.write(annotated[:1], "python")
    assert Path("python").read_text() == out
    Path("gold.txt").write_text("Go GOLD 0 GOLD\n")
    for source in ["gold.conllu"], ["gold.txt", "--format", "columns"]:
        for format in "conllu", "columns", "jsonl":
            command = ["pipeline", "predict", "-m", "m", *source, "--output-format", format]
            assert "GOLD" not in slpy(*command).out


def test_its_stages_serve_their_own_commands(slpy, whole):
    expected = slpy("pipeline", "predict", "-m", whole.model, source := raw(whole.test)).out
    tagged = slpy("pos", "predict", "-m", whole.model, "--tokenizer", whole.model, source).out
    for task in "tok", "pos", "lemma", "dep":
        slpy(task, "predict", "-m", whole.model, source, "-o", source := f"{task}.conllu")
    assert Path("pos.conllu").read_text() == tagged
    assert Path("dep.conllu").read_text() == expected
    nlp, text = api.load(whole.model), Path("raw.txt").read_text()
    corpus = nlp.tokenizer_.annotate(text)
    for stage in nlp.tagger_, nlp.lemmatizer_, nlp.parser_:
        corpus = stage.annotate(corpus)
    assert [[w.deprel for w in s] for s in corpus] == [
        [w["deprel"] for w in s] for s in nlp.predict(text)
    ]


def test_a_stage_that_is_missing_or_would_replace_the_whole(slpy, refused, whole):
    slpy("pipeline", "train", whole.test, "-m", "m", "--target", "upos", "--epochs", 1)
    assert "has no dep stage" in refused("dep", "predict", "-m", "m", whole.test, status=1)
    old = Path("m").read_bytes()
    assert "other stages" in refused("pos", "train", whole.test, "--init", "m", "-m", "m", status=2)
    assert Path("m").read_bytes() == old


def test_later_stages_learn_from_tags_of_unseen_text(whole, monkeypatch):
    seen, train = {}, Stage.train

    def recorded(stage, data, trainer):
        seen[stage.task] = data.corpus.columns["upos"].cells()
        return train(stage, data, trainer)

    monkeypatch.setattr(Stage, "train", recorded)
    gold = api.read(whole.train)
    api.Pipeline(target="upos,lemma,head", order=1).fit(gold)
    expected = (
        api.jackknife(api.Tagger(target="upos", epochs=5), gold, folds=3).columns["upos"].cells()
    )
    assert seen["lemma"] == expected != seen["pos"] == gold.columns["upos"].cells()
    assert seen["dep"] == expected + seen["pos"]


def test_processes_and_folders_give_the_same_bytes(slpy, whole):
    os.mkdir("texts")
    for name in "a.txt", "b.txt":
        shutil.copy(raw(whole.test), f"texts/{name}")
    expected = slpy("pipeline", "predict", "-m", whole.model, "raw.txt").out
    slpy("pipeline", "predict", "-m", whole.model, "texts", "--output-dir", "out", "-j", 2)
    assert [path.read_text() for path in Path("out").iterdir()] == [expected] * 2


@pytest.mark.parametrize(
    ("after", "stages"),
    [("tokens", "tok pos"), ("fold-1 upos+xpos+feats", "tok pos"), ("heads", "tok pos lemma dep")],
)
def test_an_interrupt_keeps_the_stages_so_far(slpy, whole, monkeypatch, after, stages):
    def interrupt(_, report):
        if report["name"] == after:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "passed", interrupt)
        slpy("pipeline", "train", whole.test, "-m", "m", *QUICK, status=130)
    assert os.listdir() == ["m.partial"]
    facts = json.loads(slpy("inspect", "m.partial", "--json").out)
    assert list(facts["stages"]) == stages.split()
    assert "interrupted" in slpy("pipeline", "predict", "-m", "m.partial", whole.test).err
    slpy("pipeline", "train", whole.test, "--init", "m.partial", "-m", "m", *QUICK)
    out, err = slpy("pipeline", "predict", "-m", "m", whole.test)
    assert "deprel" in filled(out)
    assert "interrupted" not in err


def test_a_fault_of_the_last_stage_is_found_before_the_first(refused, whole):
    Path("cycle.conllu").write_text(whole.train.read_text() + MARKED.replace("\t0\t", "\t4\t"))
    assert "cycle" in refused(
        "pipeline", "train", "cycle.conllu", "-m", "m", "--log", "l", status=1
    )
    assert not Path("l").exists() or not Path("l").read_text()
    dev = without(whole.test, "lemma")
    assert "lemma" in refused("pipeline", "train", whole.train, "-m", "m", "--dev", dev, status=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda stages: stages.clear(),
        lambda stages: stages.pop("pos"),
        lambda stages: stages.update(seq=stages["pos"]),
        lambda stages: stages.update(lemma=stages["dep"]),
    ],
)
def test_stages_that_do_not_fit_together(whole, change):
    state, _ = read_model(whole.model)
    change(state["model"])
    write_model("changed", state)
    with pytest.raises(api.ModelError, match="damaged"):
        api.load("changed")


@pytest.mark.parametrize("task", ["pipeline", "tok"])
def test_an_input_is_not_replaced_by_output_that_drops_its_annotation(refused, whole, task):
    Path("gold.conllu").write_text(MARKED)
    command = [task, "predict", "-m", whole.model, "gold.conllu", "-o", "gold.conllu"]
    assert "would overwrite the input" in refused(*command, status=2)
    with pytest.raises(api.UsageError, match="would overwrite the input"):
        api.write(api.load(whole.model).annotate(api.read("gold.conllu")), "gold.conllu")
    assert Path("gold.conllu").read_text() == MARKED


def test_confidences_change_no_answer(slpy, whole):
    for source in raw(whole.test), whole.test:
        command = ["pipeline", "predict", "-m", whole.model, source]
        plain, sure = slpy(*command).out, slpy(*command, "--confidence").out
        for name in "Upos", "Xpos", "Feats", "Head", "Deprel":
            assert sure.count(f"Conf{name}=") == len(re.findall(r"(?m)^\d+\t", plain))
        bare = re.sub(r"\|?Conf\w+=[\d.]+", "", sure)
        assert bare.replace("\t|", "\t").replace("\t\n", "\t_\n") == plain


def test_partial_annotation_teaches_and_is_completed(slpy, whole):
    rng, rows = random.Random(0), [line.split("\t") for line in whole.train.read_text().split("\n")]
    for row in (row for row in rows if row[0].isdigit()):
        for first, end in (2, 3), (3, 6), (6, 8):
            row[first:end] = ["_"] * (end - first) if rng.random() < 0.25 else row[first:end]
    Path("some.conllu").write_text("\n".join(map("\t".join, rows)))
    slpy("pipeline", "train", "some.conllu", "-m", "m", "--order", 1)
    slpy("pipeline", "predict", "-m", "m", "some.conllu", "--keep-labels", "-o", "out")
    completed = [line.split("\t") for line in Path("out").read_text().split("\n")]
    for old, new in zip(rows, completed, strict=True):
        assert all(cell in ("_", answer) for cell, answer in zip(old, new, strict=True))
        assert not old[0].isdigit() or "_" not in (*new[2:5], *new[6:8])
    assert api.evaluate(api.read(whole.test), model=api.load("m"))["las"] > 0.7


def test_sentences_that_nothing_marks_get_a_warning(slpy, whole):
    sentence = "".join(f"{k}\t{w}" + "\t_" * 8 + "\n" for k, w in enumerate(["a b", "c"], 1))
    Path("plain.conllu").write_text(f"{sentence}\n" * 9)
    assert "--format raw-lines" in slpy("pipeline", "train", "plain.conllu", "-m", "m", "-q").err
    assert not slpy("tok", "train", whole.train, "-m", "tok", "-q").err


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_corpus_is_encoded_once(slpy, whole, bert, monkeypatch, n_jobs):
    def counted(text, *rest):
        with open("encoded", "a") as file:  # workers have lists of their own
            print(len(text.ids), file=file)
        return embeddings_of(text, *rest)

    monkeypatch.setattr(embedding, "embeddings_of", counted)
    shutil.copytree(bert, "bert")
    flags = ["--dev", whole.test, "--encoder", "bert", "--encoder-layer", 1, "-j", n_jobs]
    slpy("pipeline", "train", whole.train, "-m", "m", *flags, *QUICK)
    os.rename("bert", "moved")
    out = slpy("pipeline", "predict", "-m", "m", raw(whole.test), "--encoder", "moved").out
    train, test = (str(api.read(path).n_rows) for path in (whole.train, whole.test))
    found = str(len(re.findall(r"(?m)^\d+\t", out)))
    assert Path("encoded").read_text().split() == [test, train, found]
    nlp = api.load("m")
    assert {each.encoder_layer for each in (nlp, nlp.tagger_, nlp.parser_)} == {1}
    scores = slpy("pipeline", "evaluate", "-m", "m", whole.test, "--encoder", "moved", "--json")
    assert json.loads(scores.out)["upos"] > 0.8


def test_a_lexicon_is_kept_in_the_model(slpy, refused, whole):
    words = {w.form: w.upos for s in api.read(whole.train) + api.read(whole.test) for w in s}
    Path("words").write_text("".join(f"{word}\t{tag}\n" for word, tag in words.items()))
    command = ["pipeline", "train", whole.test, "--target", "upos,lemma", "-m"]
    assert "must be a plain file" in refused(*command, "m", "--lexicon", "-", status=2)
    slpy(*command, "with", "--lexicon", "words")
    slpy(*command, "without")
    os.remove("words")
    gold = api.read(whole.train)
    better, worse = (api.evaluate(gold, model=api.load(m))["upos"] for m in ("with", "without"))
    assert better > worse + 0.05


def test_annotated_text_replaces_its_earlier_self_but_no_treebank(slpy, scratch, samples):
    gold = (samples / "test.conllu").read_text()
    (scratch / "test.conllu").write_text(gold)
    slpy("pipeline", "train", "test.conllu", "-m", "m", "--epochs", 1)
    for text in "Dogs bark.", "The baker left.":
        (scratch / "test.txt").write_text(text)
        slpy("pipeline", "predict", "-m", "m", "test.txt", "-o", "out.conllu")
    slpy("pipeline", "predict", "-m", "m", "test.txt", "-o", "test.conllu", status=2)
    assert (scratch / "test.conllu").read_text() == gold


def test_heads_are_numbers_and_a_model_may_be_scored_from_its_file(whole):
    nlp, gold = api.load(whole.model), api.read(whole.test)[:3]
    assert [word["head"] for word in nlp.predict("Dogs bark")[0]].count(0) == 1
    assert api.evaluate(gold, model=whole.model)["las"] == nlp.score(gold)


@pytest.mark.parametrize("target", ["upos", "feats", "head", "deprel"])
def test_marginals_agree_with_the_confidences(whole, target):
    nlp, text = api.load(whole.model), "The dog sleeps. My sister didn't see it."
    words = [word for sentence in nlp.annotate(text, confidence=True) for word in sentence]
    found = [row for sentence in nlp.predict_marginals(text, target=target) for row in sentence]
    answers = [word.head if target == "head" else word[target] for word in words]
    # A relation's confidence is that of the whole arc, and its marginals are given the head.
    expected = [
        word.confidences[target] / (word.confidences["head"] if target == "deprel" else 1)
        for word in words
    ]
    ours = [row[answer] for row, answer in zip(found, answers, strict=True)]
    assert ours == pytest.approx(expected, abs=1e-4)
