"""Commands and estimators with an encoder: encoding once, and knowing it again."""

import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

import slpy as api
from slpy.features.encoder import encoding
from tests.conftest import SAMPLES
from tests.encoders import tiny_bert

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.fixture
def rows_encoded(bert, monkeypatch):
    from slpy.features.encoder import batches

    counts, encode_rows = [], batches.encode_rows

    def counting(network, text, *rest):
        counts.append(len(text.ids))
        return encode_rows(network, text, *rest)

    monkeypatch.setattr(batches, "encode_rows", counting)
    return counts


@pytest.fixture
def few(samples):
    return api.read(samples / "train.conllu")[:12]


@pytest.mark.parametrize("task", ["pos", "seq", "dep", "multiclass"])
def test_the_shell_and_python_agree(task, bert, samples, slpy, scratch):
    train, test = (samples / name for name in SAMPLES[task])
    slpy(task, "train", test, "-m", "shell", "--encoder", bert, "--encoder-layer", 1)
    facts = json.loads(slpy("inspect", "shell", "--json").out)["encoder"]
    assert (facts["name"], facts["layer"]) == (str(bert), 1)
    kind = {"multiclass": api.Classifier, "dep": api.Parser}.get(task, api.Tagger)
    estimator = kind(encoder=bert, encoder_layer=1).fit(api.read(test, task=task))
    assert api.load("shell").get_params()["encoder"] == str(bert)
    api.write(estimator.annotate(api.read(train, task=task)), "out")
    assert slpy(task, "predict", "-m", "shell", train, "-j", 2).out == (scratch / "out").read_text()
    assert task == "dep" or slpy(task, "predict", "-m", "shell", test, "--nbest", 2).out
    assert slpy(task, "evaluate", "-m", "shell", test).out


def test_a_corpus_is_encoded_once(bert, few, rows_encoded):
    tagger = api.Tagger(encoder=bert, target="upos")
    best = api.tune(tagger, few, C=[0.1, 1], folds=2).estimator
    assert rows_encoded == [few.n_rows]
    retagged = api.jackknife(tagger, few, folds=2, n_jobs=2)
    best.annotate(retagged[2:] + retagged[:2])
    api.Tagger(encoder=bert).fit(retagged, dev=retagged[:3])
    assert rows_encoded == [few.n_rows] * 2


def test_vectors_that_a_model_left_are_read_only_on_request(bert, few, rows_encoded):
    annotated = api.Tagger(encoder=bert).fit(few).annotate(few)
    assert "encoder" not in api.Tagger().fit(annotated[:6] + annotated[6:]).describe()
    assert api.Tagger().fit(api.encode(annotated, bert)).describe()["encoder"]["layer"] == 2
    assert len(rows_encoded) == 2


def test_annotating_keeps_the_user_s_own_vectors(bert, few):
    own = few.with_embeddings([[k] for k in range(few.n_rows)])
    assert api.Tagger(encoder=bert).fit(few).annotate(own).embeddings is own.embeddings


def test_other_words_or_another_layer_are_encoded_afresh(bert, few, rows_encoded):
    tagger = api.Tagger(encoder=bert).fit(corpus := api.encode(few, bert))
    tagger.predict(corpus.with_columns({"form": few.words.map(str.upper)}))
    tagger.predict(api.encode(few, bert, encoder_layer=1))
    assert len(rows_encoded) == 4


def test_a_moved_encoder_is_taken_and_another_refused(bert, samples, slpy, refused, scratch):
    test = samples / "test.conllu"
    shutil.copytree(bert, "here")
    slpy("pos", "train", test, "-m", "model", "--encoder", "here")
    predict = "pos", "predict", "-m", "model", test
    answers = slpy(*predict).out
    shutil.move("here", "there")
    encoding._loaded.clear()
    assert "say where it is with --encoder" in refused(*predict, status=2)
    tiny_bert(scratch / "here", seed=1)
    slpy("--version")  # past what saving has printed
    assert "not the encoder that the model was trained with" in refused(*predict, status=1)
    assert slpy(*predict, "--encoder", "there").out == answers
    assert "not the encoder" in refused(*predict, "--encoder", "here", status=1)
    further = "pos", "train", test, "-m", "more", "--init", "model"
    assert "not the encoder" in refused(*further, "--encoder", "here", status=1)
    assert "cannot change" in refused(*further, "--encoder-layer", 1, status=2)
    slpy(*further, "--encoder", "there")


def test_mistakes_get_one_line(bert, samples, trained, refused, scratch):
    train = "pos", "train", samples / "test.conllu", "-m", "model"
    assert "no such folder" in refused(*train, "--encoder", "./none", status=2)
    assert "no readable config.json" in refused(*train, "--encoder", scratch, status=2)
    assert "from 0 to 3" in refused(*train, "--encoder", bert, "--encoder-layer", 4, status=2)
    assert "without --encoder" in refused(*train, "--encoder-layer", 1, status=2)
    plain = trained("pos")
    assert "trained without" in refused(*train, "--encoder", bert, "--init", plain.model, status=2)
    predict = "pos", "predict", "-m", plain.model, plain.test
    assert "trained without" in refused(*predict, "--encoder", bert, status=2)
    with pytest.raises(api.UsageError, match="reads text"):
        api.Classifier(encoder=bert).fit([[0, 1], [1, 0]], ["a", "b"])


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "loads no pickle"),
        ("model.safetensors", "cut", "cannot be loaded"),
        ("tokenizer.json", None, "no tokenizer.json"),
        ("config.json", '{"model_type": "gpt2"}', "not a BERT-like encoder"),
        ("config.json", '{"model_type": "bert", "num_hidden_layers": "x"}', "config.json"),
    ],
)
def test_a_damaged_encoder_is_refused(bert, few, scratch, file, content, message):
    folder = shutil.copytree(bert, scratch / "copy")
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(api.UsageError, match=message):
        api.encode(few, folder)


def test_no_code_of_an_encoder_is_run(bert, few, scratch):
    folder = shutil.copytree(bert, scratch / "copy")
    (folder / "own.py").write_text("open('ran', 'w')\nclass Own: pass\n")
    own = {"AutoConfig": "own.Own", "AutoModel": "own.Own", "AutoTokenizer": ["own.Own"] * 2}
    for path in folder / "config.json", folder / "tokenizer_config.json":
        path.write_text(json.dumps(json.loads(path.read_text()) | {"auto_map": own}))
    assert api.encode(few, folder).embeddings.encoder.is_same(encoding.find_encoder(bert))
    assert not (scratch / "ran").exists()


class Hub(BaseHTTPRequestHandler):
    """Knows no encoder, and hangs up on one name."""

    def do_HEAD(self):
        if "unreachable" not in self.path:
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [("no/such", 2, "nor any encoder"), ("is/unreachable", 1, "cannot be reached")],
)
def test_a_name_that_cannot_be_had(bert, refused, monkeypatch, scratch, name, status, message):
    from huggingface_hub import constants
    from huggingface_hub.utils import _http

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(scratch))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(_http.time, "sleep", lambda seconds: None)
        (scratch / "unread").write_text("not CoNLL-U\n")
        found = refused("pos", "train", "unread", "-m", "model", "--encoder", name, status=status)
        hub.shutdown()
    assert message in found


def test_a_missing_extra_is_named(samples, refused, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    train = "pos", "train", samples / "test.conllu", "-m", "model", "--encoder", "any/name"
    assert "pip install 'slpy[encoder]'" in refused(*train, status=2)


def test_nothing_is_imported_without_an_encoder(samples):
    code = (
        "import slpy, sys; corpus = slpy.read(sys.argv[1]); slpy.Tagger().fit(corpus).score(corpus)"
        "; assert not {'torch', 'transformers', 'huggingface_hub'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code, samples / "test.conllu"], check=True)
