"""The same sentences, laid out as public corpora and annotation tools have them."""

import io
import json
import os
import random
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import slpy
from slpy.base.errors import DataError
from slpy.io.reading import stream_all
from tests import models

SENTENCES = 4 * [
    [token.split("/") for token in line.split()]
    for line in (
        "Lena/B-PER left/O San/B-LOC Remo/I-LOC ./O",
        "#/O We/O met/O Mira/B-PER Holt/I-PER #tag/O",
        "Oslo/B-LOC is/O far/O",
    )
]
LABELS = [[label for _, label in sentence] for sentence in SENTENCES]
WORDS = [[word for word, _ in sentence] for sentence in SENTENCES]


def laid_out(line, comment=""):
    return "".join(
        comment + "".join(line.format(i=i, w=w, t=t) + "\n" for i, (w, t) in enumerate(s, 1)) + "\n"
        for s in SENTENCES
    )


def spans(sentence):
    found, start = [], 0
    for word, label in sentence:
        if label[0] == "B":
            found.append([start, 0, label[2:]])
        if label != "O":
            found[-1][1] = start + len(word)
        start += len(word) + 1
    return found


def as_json(record):
    lines = zip(SENTENCES, WORDS, LABELS, strict=True)
    return "".join(json.dumps(record(*line)) + "\n" for line in lines)


def prodigy(sentence, words, labels):
    return {
        "text": " ".join(words),
        "tokens": [{"text": word} for word in words],
        "spans": [{"start": s, "end": e, "label": x} for s, e, x in spans(sentence)],
    }


CLEAN = laid_out("{w}\t{t}")
CONLLU = "{i}\t{w}\t_\tX\t_\t_\t_\t_\t_\t"
LAYOUTS = {
    "clean": (CLEAN, {}),
    "universal": (laid_out("{i}\t{w}\t{t}\t-\t-", "# sent_id = a\n# text = b\n"), {"target": 3}),
    "germeval": (laid_out("{i}\t{w}\t{t}\tO", "#\thttp://a.de\t[2009-10-17]\n"), {"target": 3}),
    "multiconer": (laid_out("{w} _ _ {t}", "# id 5239d808-f300\tdomain=en\n"), {}),
    "label-studio": ("-DOCSTART- -X- O\n" + laid_out("{w} -X- _ {t}"), {}),
    "mit": (laid_out("{t}\t{w}"), {"target": 1, "use": 2}),
    "conlleval": (laid_out("{w} {t}").replace("\n\n", "\n-X- O\n"), {}),
    "misc": (laid_out(CONLLU + "A=b|Name={t}"), {"target": "misc:Name"}),
    "plus": (
        "# global.columns = FORM MY:NE ID\n" + laid_out("{w}\t{t}\t{i}"),
        {"target": "MY:NE"},
    ),
    "hugging-face": (as_json(lambda s, w, t: {"id": 1, "tokens": w, "ner_tags": t}), {}),
    "prodigy": (as_json(prodigy), {}),
}


def trained(files, name):
    text, options = LAYOUTS[name]
    corpus = slpy.read(files.write(text, "train"), task="seq")
    return slpy.Tagger(task="seq", **options).fit(corpus)


def predicted(files, tagger, text, **options):
    (out := files.folder / "out").unlink(missing_ok=True)
    slpy.predict(tagger, files.write(text), out, **options)
    return out.read_text()


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_clean_model_which_tags_every_layout(files, name):
    tagger = trained(files, name)
    assert tagger.weights() == trained(files, "clean").weights()
    plain = "".join(" ".join(words) + "\n" for words in WORDS)
    for text in plain, laid_out("{w}"), *(text for text, _ in LAYOUTS.values()):
        assert tagger.predict(slpy.read(files.write(text), task="seq", labelled=False)) == LABELS
        lines = predicted(files, tagger, text, output_format="spans").splitlines()
        found = [[list(span.values())[:3] for span in json.loads(line)["spans"]] for line in lines]
        assert found == list(map(spans, SENTENCES))


@pytest.mark.filterwarnings("ignore:.*identical to the gold")
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_written_back_and_scored(files, name):
    tagger, (text, options) = trained(files, name), LAYOUTS[name]
    gold = slpy.read(files.write(text, "gold"), task="seq")
    output = predicted(files, tagger, text.replace("B-PER", "B-LOC").replace('"PER', '"LOC'))
    assert output.count("\n") >= text.count("\n")
    assert slpy.evaluate(gold, model=tagger)["f1"] == 1
    answers = slpy.read(files.write(output), task="seq")
    assert slpy.evaluate(gold, answers, task="seq", **options)["f1"] == 1
    assert slpy.evaluate(gold, tagger.annotate(gold), task="seq", **options)["f1"] == 1
    assert tagger.annotate(gold)[0].spans == [(0, 4, "PER", "Lena"), (10, 18, "LOC", "San Remo")]


@pytest.mark.parametrize(("name", "target"), [("mit", 1), ("universal", 3), ("germeval", 3)])
def test_a_layout_in_doubt_names_the_flags(files, name, target):
    with pytest.raises(DataError, match=f"target={target} use=2"):
        slpy.Tagger(task="seq").fit(slpy.read(files.write(LAYOUTS[name][0])))


def test_words_elsewhere_must_be_named(files):
    tagger, text = trained(files, "clean"), laid_out("d7\tNN\t{w}")
    with pytest.raises(DataError, match="use=3"):
        predicted(files, tagger, text)
    assert predicted(files, tagger, text, use=3) == laid_out("d7\tNN\t{w}\t{t}")
    assert predicted(files, tagger, text, use=3, output_format="slash").startswith("Lena/B-PER ")


def test_blank_words_are_tokens(files):
    text = "a\tO\n \tB-X\n\tO\nb\tO\nc\tO\n\n"
    assert files.read(text, "seq").words.cells() == ["a", "_", "_", "b", "c"]
    assert files.predict(text, "seq", label="L") == text[:-1].replace("\n", "\tL\n") + "\n"


def test_attributes_keep_their_neighbours(files):
    text = "".join(CONLLU.format(i=i, w="a") + f"{x}\n" for i, x in [(1, "K=0|A=b"), (2, "K=0")])
    written = files.predict(text, "pos", **{"misc:K": ["x", "_"], "misc:New": ["1", "_"]})
    assert [line.split("\t")[9] for line in written.split("\n")[:2]] == ["K=x|A=b|New=1", "_"]


def test_conllu_plus_gains_a_column_that_it_lacks(files):
    written = files.predict("# global.columns = ID FORM\n1\ta\n\n", "pos", upos="X")
    assert written == "# global.columns = ID FORM UPOS\n1\ta\tX\n\n"


def test_json_keeps_its_other_keys_and_its_numbers(files):
    text = '{"id": 7, "tokens": ["a"], "tags": [0]}\n{"tokens": [], "tags": []}\n'
    assert files.predict(text, "seq", tags="3") == text.replace("[0]", "[3]")
    text = '{"text": "To Oslo.", "label": []}\n'
    written = files.predict(text, "seq", label=["O", "B-X", "O"])
    assert written == text.replace("[]", '[[3, 7, "X"]]')
    with pytest.raises(DataError, match=r"in.txt:1: the spans at 0 and 3 overlap"):
        files.read(text.replace("[]", '[[0, 7, "X"], [3, 7, "Y"]]'), "seq")


def test_json_documents(files):
    text = '{"text": "good", "label": 1, "label_text": "x"}\n{"text": "bad", "label": 0}\n'
    corpus = slpy.read(files.write(text))
    assert files.content(corpus) == {
        "text": ["good", "bad"],
        "label": ["1", "0"],
        "lengths": [1, 1],
    }
    assert predicted(files, slpy.Classifier().fit(corpus), text) == text


def test_our_own_json_reads_back(files):
    for text in CLEAN, files.conllu("Le DET 2, café NOUN 0"):
        again = files.read(files.convert(text, "jsonl"), "pos")
        assert files.content(again) == files.content(files.read(text, "pos"))


def test_weights_reach_slices_and_training(files):
    corpus = files.read("@weight:5\nA\tw=a\n\n\\:\tw=a\n\n@weight:0.5\n\\:\tw=a\n", "seq")
    assert corpus.columns["label"].cells() == ["A", ":", ":"]
    assert (corpus[[2, 0]] + corpus[1:2]).weights.tolist() == [0.5, 5, 1]
    assert slpy.Tagger(C=0.1).fit(corpus).predict(corpus[:1]) == [["A"]]
    corpus = files.read("1 cost:9 1:1\n2 1:1 # cost:7\n2 1:1 cost:2\n", "multiclass")
    assert corpus.weights.tolist() == [9, 1, 2]
    assert slpy.Classifier().fit(corpus).annotate(corpus).answers["label"].cells() == ["1"] * 3


def test_crfsuite_attributes_with_colons(files):
    assert files.read("O\tw:a\tcap:No\nB\tw:B\tcap:Yes\n\n", "seq").format == "crfsuite"


@pytest.mark.parametrize("task", ["seq", "rerank"])
def test_a_qid_cannot_return_at_any_distance(files, task, tiny_chunks):
    with pytest.raises(DataError, match=r"in.txt:51: this qid came earlier"):
        files.read("".join(f"1 qid:{k} 1:1\n" for k in [*range(50), 3]), task)


def scores(files, rows, **options):
    text = "".join("".join(f"w {a} {b}\n" for a, b in row) + "\n" for row in rows)
    return slpy.evaluate(files.read(text, "seq"), task="seq", **options)


@pytest.mark.parametrize("labels", ["B-P B-L I-L o", "PER-B LOC-B LOC-I O", "b_p b_l i_l 0"])
def test_other_spellings_of_span_labels(files, labels):
    person, begin, inside, out = labels.split()
    found = scores(files, [[(person, person), (out, out), (begin, out), (inside, out)]])
    assert (found["precision"], found["recall"]) == (1, 0.5)


def test_a_stray_label_is_outside(files):
    with pytest.warns(UserWarning, match="'tag' is no span label"):
        assert scores(files, [[("tag", "O")], *[[("B-X", "B-X"), ("O", "O")]] * 3])["f1"] == 1


@pytest.mark.parametrize(("letters", "scheme"), [("BI", "IOB2"), ("BIES", "IOBES")])
def test_strict_scores_are_those_of_seqeval(files, letters, scheme):
    metrics, schemes = map(pytest.importorskip, ("seqeval.metrics", "seqeval.scheme"))
    rng, labels = random.Random(0), ["O", *(f"{a}-{b}" for a in letters for b in "XY")]
    gold, answers = ([rng.choices(labels, k=5) for _ in range(400)] for _ in range(2))
    expected = metrics.f1_score(gold, answers, mode="strict", scheme=getattr(schemes, scheme))
    assert scores(files, map(zip, gold, answers), strict=True)["f1"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("start", "rest", "format"),
    [("( (S\n", "(NP (NN a)) (VP (VB b))) )\n", "ptb"), ("a\tNN\t2\n", "b\tVB\t0\n\n", "columns")],
)
def test_a_pause_inside_the_first_sentence(tmp_path, start, rest, format):
    os.mkfifo(tmp_path / "pipe")
    chunks = stream_all([tmp_path / "pipe"], models.reading("pos", labelled=False))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(next, chunks)
        with open(tmp_path / "pipe", "w", buffering=1) as pipe:
            pipe.write(start)
            wait([first], timeout=0.3)
            pipe.write(rest)
        corpus = first.result(20).corpus
    assert (corpus.format, corpus.columns["head"].cells()) == (format, ["2", "0"])


def test_the_limit_on_combining_marks(files):
    with pytest.raises(DataError, match="limit of 1,000 combining marks"):
        files.read("a" + "\u0301\u0323" * 100_000 + "/X\n", "pos", format="slash").words.cells()


def test_a_model_in_a_file_object_or_a_pipe(files):
    trained(files, "clean").save(file := io.BytesIO())
    assert slpy.load(io.BytesIO(file.getvalue())).predict(WORDS) == LABELS
    os.mkfifo(pipe := files.folder / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_bytes, file.getvalue())
        assert slpy.load(pipe).predict(WORDS) == LABELS
