"""`slpy view`: what its pages say, read as XML, and how they look, measured in a browser."""

import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import slpy as library
from slpy.reports.view.annotation import MOST_WORDS

GOLD = """
1 Dogs dog NOUN Number=Plur 4 nsubj
2-3 don't _ _ _ _ _
2 do do AUX _ 4 aux
3 n't not PART _ 4 advmod
4 bark bark VERB Mood=Ind|Tense=Pres 0 root

1 Cats cat NOUN _ 2 nsubj
2 chase chase VERB _ 0 root
3 mice mouse NOUN _ 2 obj
"""
AWKWARD = """
1 הילד ילד NOUN Gender=Masc|Number=Sing 2 nsubj
2 קרא קרא VERB _ 0 root
3-4 בספר _ _ _ _ _
3 ב ב ADP _ 4 case
4 ספר ספר NOUN _ 2 obl
5 slpy slpy X _ 4 flat:foreign
6 الكتاب. كتاب NOUN _ 2 punct

1 A a DET _ 2 a:very:wide:relation:label
2 hearing hearing NOUN _ 4 nsubj:pass
3 is be AUX _ 4 aux:pass
4 WWWMMMWWW @@@@@@@@@@@@ VERB _ 0 root
5 on on ADP _ 6 case
6 中华人民共和国 Щёлково NOUN _ 2 nmod
7 today mmmmmmmmmm NOUN _ 4 obl:tmod
8 <script>alert(1)</script> "'><img/src=x>&amp; \x1b\u202e\uffff _ 0 </text>
"""


def conllu(path, table):
    rows = [line.split(" ") for line in table.strip().split("\n")]
    lines = ["\t".join([*r[:4], "_", *r[4:], "_", "_"]) if r != [""] else "" for r in rows]
    path.write_text("\n".join(lines) + "\n\n", encoding="utf-8")
    return path


def pictures(text):
    return [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", text, re.DOTALL)]


def texts(picture, style):
    found = picture.findall(".//{*}text")
    return [text.text for text in found if {*style.split()} <= {*text.get("class").split()}]


@pytest.fixture
def gold(scratch):
    return conllu(scratch / "gold.conllu", GOLD)


@pytest.fixture
def page(slpy, scratch):
    def page(*arguments):
        slpy("view", *arguments, "-o", "page.html")
        return (scratch / "page.html").read_text(encoding="utf-8")

    return page


def test_every_layer_is_drawn(page, gold):
    first, _ = pictures(page(gold))
    assert texts(first, "word") == ["Dogs", "do", "n't", "bark"]
    assert texts(first, "token") == ["don't"]
    assert texts(first, "lemma") == ["dog", "do", "not", "bark"]
    assert texts(first, "feature") == ["Number=Plur", "Mood=Ind", "Tense=Pres"]
    assert texts(first, "relation") == ["nsubj", "aux", "advmod", "root"]
    assert "0 errors" in page(gold, "--gold", gold)


def test_errors_have_their_gold_answers_and_the_worst_come_first(page, gold, scratch):
    wrong = GOLD.replace("Tense=Pres", "Tense=Past").replace("mouse NOUN _ 2", "mice NOUN _ 1")
    out = conllu(scratch / "out", wrong.replace("2 nsubj", "2 obj"))
    text = page(out, "--gold", gold)
    counts = "0 in sentences, 0 in words, 1 in lemma, 0 in upos, 1 in feats, 1 in head, 1 in deprel"
    assert f"4 errors: {counts}" in text
    worst, other = pictures(text)
    assert (texts(worst, "wrong"), texts(worst, "gold")) == (
        ["obj", "mice"],
        ["nsubj", "obj", "mouse"],
    )
    assert (texts(other, "wrong"), texts(other, "gold")) == (["Tense=Past"], ["Tense=Pres"])
    assert text.count('class="arc wrong"') == text.count('class="arc gold"') == 1
    assert texts(*pictures(page(out, "--gold", gold, "--limit", 1)), "word")[0] == "Cats"


def test_other_words_and_sentences(page, gold, scratch):
    table = """
1 Dogs dog NOUN Number=Plur 2 nsubj
2 don't do AUX _ 0 root

1 bark bark VERB Tense=Pres|Mood=Ind 0 root
2 Cats cat NOUN _ 3 nsubj
3 chase chase VERB _ 1 root
4 mice mouse NOUN _ 3 obj
"""
    text = page(conllu(scratch / "out", table), "--gold", gold)
    counts = "2 in sentences, 1 in words, 0 in lemma, 0 in upos, 0 in feats, 2 in head, 0 in deprel"
    assert f"5 errors: {counts}" in text
    first, second = pictures(text)
    assert texts(first, "wrong") == ["don't"]
    assert texts(first, "gold") == ["nsubj of bark", "do · n't"]
    assert texts(second, "gold") == ["root"]
    assert text.count('class="break gold"') == text.count("goes on into sentence 2") == 1


@pytest.mark.parametrize("kept", [(0, 1, 2, 3), (0, 1, 3), (0, 3)])
def test_spans_are_compared_whichever_columns_the_answers_follow(page, scratch, kept):
    rows = ["Ann NNP B-PER B-PER", "saw VBD O O", "New NNP B-LOC B-ORG", "York NNP I-LOC O"]
    for name, columns in ("gold", (0, 1, 2)), ("out", kept):
        lines = (" ".join(row.split()[k] for k in columns) + "\n" for row in rows)
        (scratch / name).write_text("".join(lines) + "\n")
    (picture,) = pictures(page("out", "--gold", "gold", "--format", "columns"))
    assert (texts(picture, "wrong"), texts(picture, "gold")) == (["ORG"], ["LOC"])


def test_spans_in_misc(page, scratch):
    lines = (f"{k}\tw" + "\t_" * 7 + f"\tLang=en|NE={x}-LOC\n" for k, x in enumerate("BIB", 1))
    (scratch / "in.conllu").write_text("".join(lines))
    assert texts(*pictures(page("in.conllu")), "span") == ["LOC", "LOC"]


def test_text_stays_text(page, scratch):
    text = page(conllu(scratch / "<b>.conllu", AWKWARD))
    assert not re.search("<script|<img|<b>|\x1b|\u202e", text)
    picture = pictures(text)[1]
    assert texts(picture, "word")[-1] == "<script>alert(1)</script>"
    assert texts(picture, "lemma")[-1] == "\"'><img/src=x>&amp;"


def test_large_input_is_cut_and_says_so(slpy, page, scratch):
    (scratch / "many").write_text("a/X\n" * 501)
    assert "first 500 of 501" in slpy("view", "many", "-o", "page.html").err
    assert page("many", "--limit", 0).count("<svg") == 501
    rows = (f"{k} {'w' * k if k == 99 else 'w'} _ X _ {(k + 1) % 1201} dep" for k in range(1, 1201))
    text = page(conllu(scratch / "long", "\n".join(rows)))
    assert "The first 1,000 of 1,200 words" in text
    words = texts(*pictures(text), "word")
    assert (len(words), words[98]) == (MOST_WORDS, "w" * 59 + "…")


def test_a_sentence_as_svg_from_the_shell_and_from_python(slpy, gold, scratch):
    slpy("view", gold, "--sentence", 2, "-o", "a.svg")
    for _ in range(2):
        library.view(library.read(gold)[1], "b.svg")
    assert (scratch / "a.svg").read_bytes() == (scratch / "b.svg").read_bytes()
    assert texts(ElementTree.parse("a.svg"), "word") == ["Cats", "chase", "mice"]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("-o gold.conllu", 2, "would overwrite the input"),
        ("-o mine.html", 2, "holds something else"),
        ("-o new.svg", 2, "give --sentence"),
        ("-o new.png", 2, "name a .html or .svg"),
        ("-o new.html --sentence 3", 2, "has 2 sentences"),
        ("-o new.html --sentence 1 --limit 1", 2, "no effect"),
        ("-o new.html --gold other", 1, "must hold the same text"),
    ],
)
def test_refusals_write_nothing(refused, gold, scratch, line, status, cause):
    (scratch / "mine.html").write_text("<!DOCTYPE html>\n<html>\n<p>Mine</p>\n")
    conllu(scratch / "other", GOLD.replace("Cats", "Rats"))
    before = {path: path.read_bytes() for path in scratch.iterdir()}
    assert cause in refused("view", gold, *line.split(), status=status)
    assert {path: path.read_bytes() for path in scratch.iterdir()} == before


def test_a_notebook_draws_sentences_only(samples):
    corpus = library.read(samples / "test.conllu")
    assert texts(*pictures(corpus[7]._repr_html_()), "word") == [word.form for word in corpus[7]]
    assert len(pictures(corpus._repr_html_())) == 5
    assert corpus[:0]._repr_html_() is None
    assert library.read(samples / "topics.test.tsv", task="multiclass")._repr_html_() is None


# A page may run no script, so another page measures it in a frame.
MEASURE = """<pre></pre><iframe src="page.html" width="1200" height="9000" onload="
const inner = this.contentDocument, box = e => e.getBoundingClientRect().toJSON();
document.querySelector('pre').textContent = JSON.stringify({
  tags: [...inner.querySelectorAll('*')].map(e => e.localName),
  width: inner.documentElement.scrollWidth,
  pictures: [...inner.querySelectorAll('svg')].map(svg => ({
    ...box(svg),
    texts: [...svg.querySelectorAll('text')].map(e => ({...box(e), text: e.textContent})),
  })),
})"></iframe>"""


def test_in_a_browser_no_label_overlaps_or_is_cut_off(page, samples, scratch):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium")
    gold = conllu(scratch / "gold.conllu", AWKWARD)
    out = conllu(scratch / "out.conllu", AWKWARD.replace("4 obl:tmod", "1 obl").replace("X", "Y"))
    real = (samples / "test.conllu").read_text(encoding="utf-8").split("\n\n")
    for path in gold, out:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n\n".join(sorted(real, key=len)[-3:]))
    page(out, "--gold", gold)
    (scratch / "measure.html").write_text(MEASURE)
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    command = [browser, *flags.split(), f"--user-data-dir={scratch}/profile", "--dump-dom"]
    command.append((scratch / "measure.html").as_uri())
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    assert not {"script", "img"} & {*seen["tags"]}
    assert len(seen["pictures"]) == 5
    assert seen["width"] <= 1200 < max(picture["width"] for picture in seen["pictures"])
    for picture in seen["pictures"]:
        for k, a in enumerate(picture["texts"]):
            assert picture["left"] <= a["left"] < a["right"] <= picture["right"], a
            assert picture["top"] <= a["top"] < a["bottom"] <= picture["bottom"], a
            for b in picture["texts"][:k]:
                across = min(a["right"], b["right"]) - max(a["left"], b["left"])
                down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert across <= 0 or down < 0.4 * min(a["height"], b["height"]), (a, b)
    places = {t["text"]: t["left"] for picture in seen["pictures"][:2] for t in picture["texts"]}
    assert places["הילד"] > places["בספר"] > places["الكتاب."]
    assert places["A"] < places["is"]
