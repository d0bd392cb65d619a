from contextlib import nullcontext

import numpy as np
import pytest

from slpy import DataError, SlpyWarning, UsageError
from slpy._ext.problems.trees import TreeProblem
from slpy.base import limits
from slpy.io.reading import read
from slpy.learn.reports import Observer
from slpy.learn.settings import SOLVERS, Settings
from slpy.learn.solvers.dcd import Dcd
from slpy.learn.trainer import Trainer
from slpy.tasks.parsing.pruning import Pruner
from slpy.tasks.registry import TASKS
from tests import models
from tests.trees import is_projective, is_tree

CROSSING = (
    "A/DET/2/det hearing/NOUN/3/nsubj is/VERB/0/root due/ADJ/3/xcomp on/ADP/6/case it/PRON/2/nmod"
)


# tests/test_every_solver.py has the second order.
@pytest.mark.parametrize("solver", TASKS["dep"].solvers)
def test_every_solver_learns_the_first_order(train, parse, treebank, held_out, solver):
    jobs = 1 + ("n_jobs" in SOLVERS[solver].options)
    model = train(treebank, settings={"solver": solver, "n_jobs": jobs}, order=1)
    assert [report["name"] for report in model.training] == ["heads", "relations"]
    assert models.evaluate(model, held_out)["las"] > 0.85
    assert all(map(is_tree, parse(model, held_out)))


def test_dual_solvers_agree_on_the_optimum(train, treebank):
    few = treebank.take(np.arange(30))
    serial, parallel = (
        train(few, settings={"n_jobs": jobs, "tol": 1e-3, "epochs": 300}, order=1).training
        for jobs in (1, 2)
    )
    for ours, theirs in zip(serial, parallel, strict=True):
        assert ours["stopped_by"] == theirs["stopped_by"] == "tol"
        assert ours["primal"] == pytest.approx(theirs["primal"], rel=2e-3)


def test_the_same_input_gives_the_same_bytes(train, model, treebank, tmp_path):
    model.save(tmp_path / "first")
    train(treebank).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize("order", [1, 2])
def test_arcs_cross_unless_that_is_ruled_out(train, parse, corpus_of, order):
    corpus = corpus_of(*[CROSSING] * 4)
    assert parse(train(corpus, order=order), corpus)[0] == [2, 3, 0, 3, 6, 2]
    heads = parse(train(corpus, order=order, projective=True), corpus)[0]
    assert heads == [2, 3, 0, 3, 6, 3]
    assert is_projective(heads)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("projective", [False, True])
def test_several_roots_are_learned(train, corpus_of, order, projective):
    corpus = corpus_of(*["dogs/N/2/Sb bark/V/0/Pred ./Z/0/AuxK"] * 4)
    model = train(corpus, order=order, projective=projective)
    assert not model.describe()["single_root"]
    assert models.evaluate(model, corpus)["las"] == 1


@pytest.mark.parametrize("order", [1, 2])
def test_root_labels_the_one_root_even_of_nonsense(train, parse, treebank, corpus_of, order):
    rng = np.random.default_rng(0)
    tags = ["VERB", "PUNCT", "NOUN", "ADP", "NEW"]
    lengths = [*range(1, 40), 1000]
    corpus = corpus_of(
        *(" ".join(f"w{k}/{rng.choice(tags)}" for k in range(n)) for n in lengths), labelled=False
    )
    for projective in False, True:
        model = train(treebank, use=("upos",), order=order, projective=projective)
        trees = parse(model, corpus)
        assert all(map(is_tree, trees))
        assert not projective or all(map(is_projective, trees))
        is_root = model.predict(corpus)["deprel"].matches("root".__eq__)
        assert (is_root == (np.concatenate(trees) == 0)).all()


def test_one_word_sentences_teach_no_relation_for_other_words(train, corpus_of):
    model = train(corpus_of("Hi/X/0/root"))
    relations = model.predict(corpus_of("Hi/X Hi/X", labelled=False))["deprel"]
    assert sorted(relations.cells()) == ["dep", "root"]


def test_a_missing_relation_is_no_label(train, corpus_of):
    model = train(corpus_of("a/X/2 b/Y/0/root", "a/X/2/det b/Y/0/root"))
    assert model.describe()["relations"] == ["det", "root"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trees.txt", "The\tDT\t2\ndog\tNN\t3\nbarks\tVBZ\t0\n\n"),
        ("trees.mrg", "( (S (NP-SBJ (DT The) (NN dog)) (VP (VBZ barks))) )\n"),
    ],
)
def test_trees_without_relations(train, tmp_path, name, text):
    (tmp_path / name).write_text(3 * text)
    corpus = read(tmp_path / name, models.reading("dep"))
    model = train(corpus, corpus)
    assert {name: column.cells() for name, column in model.predict(corpus).items()} == {
        "head": ["2", "3", "0"] * 3
    }
    scores = models.evaluate(model, corpus)
    assert (scores.main[0], scores["uas"], scores["las"]) == ("uas", 1, None)


def test_dev_scores_are_those_of_the_saved_model(train, treebank, held_out):
    model = train(treebank, held_out, settings={"patience": 2})
    values = models.evaluate(model, held_out, subtypes=True)
    assert [report["dev"] for report in model.training] == [values["uas"], values["las"]]


def test_init_keeps_what_was_learned_and_adds_relations(train, model, held_out, corpus_of):
    corpus = held_out[:1] + corpus_of("Oi/INTJ/2/call you/PRON/0/root")
    with pytest.warns(SlpyWarning, match="no XPOS tag"):
        model.predict(corpus)
    with pytest.warns(SlpyWarning, match="this sentence has no XPOS"):
        continued, fresh = train(corpus, init=model), train(corpus)
    assert continued.predict(corpus)["deprel"].cells()[-2:] == ["call", "root"]
    assert models.evaluate(continued, held_out)["las"] > 0.85
    with pytest.warns(SlpyWarning, match="are the sets the same"):
        assert models.evaluate(fresh, held_out)["las"] < 0.7


@pytest.mark.parametrize("option", [{"order": 1}, {"projective": True}, {"use": ("upos",)}])
def test_init_refuses_other_options(train, model, treebank, option):
    with pytest.raises(UsageError, match=f"leave {next(iter(option))} out"):
        train(treebank, init=model, **option)


def test_an_interrupted_run_leaves_a_parser(treebank, held_out):
    class Impatient(Observer):
        def passed(self, entry):
            if (entry["name"], entry["epoch"]) == ("heads", 2):
                raise KeyboardInterrupt

    trainer = Trainer(Settings(), Impatient(), survive_interrupt=True)
    model = models.train("dep", treebank, trainer=trainer)
    assert model.interrupted
    assert models.evaluate(model, held_out)["las"] > 0.75


def test_an_interrupt_in_the_pruner_keeps_the_initial_model(model, parse, held_out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Pruner, "candidates", interrupt)
        with pytest.raises(KeyboardInterrupt):
            models.train("dep", held_out, trainer=Trainer(Settings()))
        trainer = Trainer(Settings(), survive_interrupt=True)
        partial = models.train("dep", held_out, trainer=trainer, init=model)
    assert partial.interrupted
    assert parse(partial, held_out) == parse(model, held_out)


def test_ids_for_relations_are_refused(train, corpus_of):
    corpus = corpus_of(*(f"a/X/0/id{k}" for k in range(limits.RELATIONS)))
    with pytest.raises(DataError, match=r"input.conllu:1: .* different relations"):
        train(corpus)


def test_several_processes_share_each_problem(train, treebank):
    trainer = Trainer(Settings(n_jobs=2, epochs=2))
    train(treebank, trainer=trainer)
    assert [report["solver"] for report in trainer.reports] == ["sharded-dcd"] * 2


@pytest.mark.parametrize(("order", "tol", "measures"), [(2, None, 0), (2, 1e-9, 1), (1, None, 1)])
def test_no_pass_is_spent_on_a_gap_that_is_neither_asked_for_nor_true(
    monkeypatch, train, treebank, order, tol, measures
):
    measured, measure = [], Dcd.measure

    def noting(solver):
        measured.append(isinstance(solver.setup.problem, TreeProblem))
        return measure(solver)

    monkeypatch.setattr(Dcd, "measure", noting)
    trainer = Trainer(Settings(epochs=2, tol=tol))
    with pytest.warns(match="was not reached") if tol else nullcontext():
        train(treebank, trainer=trainer, order=order)
    assert sum(measured) == measures
    assert trainer.reports[0]["gap_is_estimate"] == (order == 2)
