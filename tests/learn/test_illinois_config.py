import re

import pytest

from slpy import DataError, StructuredModel, UsageError, load, read
from slpy.base.wording import in_shell
from slpy.learn.illinois_config import read_config
from slpy.learn.settings import Settings
from tests.toy import Choice, choices


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "run.config"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("DCD", "--solver dcd -C 1.0 --epochs 250"),
        ("ParallelDCD", "--solver parallel-dcd -C 1.0 --epochs 250 -j 8"),
        ("DEMIParallelDCD", "--solver demi-dcd -C 1.0 --epochs 1000 -j 8"),
        ("StructuredPerceptron", "--solver perceptron --learning-rate 0.01 --epochs 10"),
    ],
)
def test_illinois_own_files(data, name, flags):
    config = read_config(data / "illinois-sl" / f"{name}.config")
    assert in_shell(config.flags) == flags
    assert not config.settings.without_effect()
    assert config.settings.tol is None


@pytest.mark.parametrize(
    "content",
    [
        "L2_LOSS_SSVM_SOLVER_TYPE = DCDSolver\nC_FOR_STRUCTURE = 0.5\nMAX_NUM_ITER = 7\n",
        "\ufeffL2_LOSS_SSVM_SOLVER_TYPE=DCDSolver \r\n\r\nC_FOR_STRUCTURE:.5f\r\n\tMAX_NUM_ITER 7",
        b"# caf\xe9\n! old\nMAX_NUM_ITER=1\nMAX_NUM_ITER=7\nC_FOR_STRUCTURE=5e-1\n"
        b"L2_LOSS_SSVM_SOLVER_TYPE=DCDSolver\n",
    ],
)
def test_forms_of_java_properties(write, content):
    config = read_config(write(content))
    assert config.settings == Settings(solver="dcd", C=0.5, epochs=7)
    assert config.notes == []


def test_missing_keys_take_illinois_defaults(write):
    assert read_config(write("")).settings == Settings("demi-dcd", C=1.0, epochs=250, n_jobs=0)


def test_each_unused_key_is_noted_once_with_its_reason(write):
    path = write(
        "LEARNING_MODEL = StructuredPerceptronIPM\nL2_LOSS_SSVM_SOLVER_TYPE = DCDSolver\n"
        "NUMBER_OF_THREADS = 2\nC_FOR_STRUCTURE = 3\nTRAINMINI = True\nTRAINMINI = false\n"
    )
    config = read_config(path)
    assert (
        in_shell(config.flags) == "--solver perceptron-ipm --learning-rate 0.01 --epochs 250 -j 2"
    )
    assert config.notes == [
        f"{path}: ignored L2_LOSS_SSVM_SOLVER_TYPE, C_FOR_STRUCTURE: not for solver perceptron-ipm",
        f"{path}: ignored TRAINMINI: no counterpart in slpy",
    ]


def test_a_named_solver_decides_which_keys_apply(write):
    path = write("LEARNING_MODEL = StructuredPerceptron\nLEARNING_RATE = 0.2\nSTOP_CONDITION = 1\n")
    assert read_config(path).settings.learning_rate == 0.2
    config = read_config(path, "sgd")
    assert config.settings == Settings("sgd", C=1.0, epochs=250)
    assert "LEARNING_RATE: not for solver sgd" in config.notes[0]
    assert "--tol" in config.notes[1]
    with pytest.raises(UsageError, match="solver must be one of"):
        read_config(path, "newton")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("C_FOR_STRUCTURES = 1", "unknown key 'C_FOR_STRUCTURES'; did you mean C_FOR_STRUCTURE?"),
        ("1 qid:1 3:1", "unknown key '1'; is this an IllinoisSL config file?"),
        ("C_FOR_STRUCTURE = 0,1", "C_FOR_STRUCTURE must be a number, not '0,1'"),
        ("C_FOR_STRUCTURE = nan", "C_FOR_STRUCTURE: C must be a number from"),
        ("MAX_NUM_ITER = 0", "MAX_NUM_ITER: epochs must be a whole number above 0"),
        ("MAX_NUM_ITER", "MAX_NUM_ITER must be a whole number, not ''"),
        ("CLEAN_CACHE = yes", "CLEAN_CACHE must be true or false"),
        ("LEARNING_MODEL = CRF", "LEARNING_MODEL must be one of L2LossSSVM, "),
    ],
)
def test_a_bad_line_is_named(write, line, message):
    path = write(f"# settings\n\n{line}\n")
    with pytest.raises(DataError, match=re.escape(f"{path}:3: {message}")):
        read_config(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match=r"none\.config: cannot read .*No such file"):
        read_config(tmp_path / "none.config")


@pytest.mark.parametrize(
    ("content", "slack", "C"),
    [
        ("L2_LOSS_SSVM_SOLVER_TYPE = SGDSolver", None, 1),
        ("LEARNING_MODEL = L1LossSSVM\nL1_LOSS_SSVM_SOLVER_TYPE = SGDSolver", "l1", 2),
        ("LEARNING_MODEL = L1LossSSVM\nL2_LOSS_SSVM_SOLVER_TYPE = DCDSolver", "l1", 2),
        ("LEARNING_MODEL = Pegasos\nPEGASOS_PERFORM_WEIGHT_VECTOR_PROJECTION = true", "l1", 1),
        ("LEARNING_MODEL = \\\n    Peg\\u0061sos", "l1", 1),
    ],
)
def test_the_sgd_learners(write, content, slack, C):
    config = read_config(write(content))
    assert config.settings == Settings("sgd", C=C, slack=slack, epochs=250)
    assert "the mean loss" in config.notes[-1]
    assert read_config(write(content), "dcd").settings.slack == slack
    assert read_config(write(content), "perceptron").settings.slack is None


def test_a_C_for_the_mean_loss_is_converted(write, slpy, samples, tmp_path):
    path, data = write("LEARNING_MODEL = Pegasos\nC_FOR_STRUCTURE = 6\nMAX_NUM_ITER=5"), choices(12)
    converted = StructuredModel(Choice(), config=path).fit(*data)
    by_hand = StructuredModel(Choice(), solver="sgd", slack="l1", C=0.5, epochs=5).fit(*data)
    assert converted.coef_.tolist() == by_hand.coef_.tolist()
    assert StructuredModel(Choice(), config=path, C=6).fit(*data).training_[0]["C"] == 6
    train, model = samples / "topics.train.tsv", tmp_path / "model"
    slpy("multiclass", "train", train, "-m", model, "--config", path)
    assert pytest.approx(6 / len(read(train))) == load(model).C
