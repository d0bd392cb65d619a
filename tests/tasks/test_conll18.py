"""The CoNLL 2018 table against the official scorer, on treebanks with seeded damage."""

import random
from itertools import pairwise

import conllu
import pytest
from udtools import udeval

import slpy
from slpy.tasks import conll18
from slpy.tasks.bootstrap import compare_scores

FIELDS = ("lemma", "upos", "xpos", "feats", "deprel")
TREEBANKS = [
    "ewt/test.conllu",
    "ud-2.5/French-Sequoia/test.conllu",
    "ud-2.5/Turkish-IMST/test.conllu",
    "ud/Vietnamese-VTB/test.conllu",
    "ud/Wolof-WTB/test.conllu",
]


def tokens_of(path, n_sentences):
    """Each token as (form, words, whether a sentence ends). A word's head is another word."""
    tokens = []
    blocks = path.read_text(encoding="utf-8").split("\n\n")[:n_sentences]
    as_text = {"feats": lambda line, k: line[k]}
    for sentence in conllu.parse("\n\n".join(blocks), field_parsers=as_text):
        words = [dict(word) for word in sentence if isinstance(word["id"], int)]
        ranges = {w["id"][0]: w for w in sentence if "-" in str(w["id"])}
        for word in words:
            word["head"] = words[word["head"] - 1] if word["head"] else None
        k = 0
        while k < len(words):
            token = ranges.get(k + 1)
            end = token["id"][2] if token else k + 1
            tokens.append(((token or words[k])["form"], words[k:end], end == len(words)))
            k = end
    return tokens


def damaged(tokens, rng, rate):
    result = []
    for form, words, is_last in tokens:
        is_last ^= rng.random() < rate / 3
        for word in words:
            for field in FIELDS:
                if rng.random() < rate / 2:
                    word[field] = rng.choice(tokens)[1][0][field]
        pieces = [(form, words)]
        kind = rng.randrange(4) if rng.random() < rate else None
        if kind == 0 and len(bare := form.replace(" ", "")) > 1:
            cuts = sorted({0, len(bare), *(rng.randrange(len(bare)) for _ in range(3))})
            pieces = [(bare[a:b], [{**words[0]}]) for a, b in pairwise(cuts)]
        elif kind == 1 and result:
            before, earlier, _ = result.pop()
            pieces = [(before + form, rng.choice([earlier + words, words, earlier[:1]]))]
        elif kind == 2:
            forms = [form.upper(), form[0], "de", *(word["form"] for word in words)]
            parts = rng.choices(forms, k=rng.randint(2, 4))
            pieces = [(form, [{**words[0], "form": part} for part in parts])]
        elif kind == 3:
            pieces = [(form, words[:1])]
        result += [(*piece, is_last and piece is pieces[-1]) for piece in pieces]
    return result


def attach(words, rng, rate):
    """Heads that form a tree, and that keep most of the old arcs."""
    number = {id(word): k for k, word in enumerate(words, 1)}
    heads = [0] + [number.get(id(word["head"]), 0) for word in words]
    root = heads.index(0, 1)
    heads = [head or (root if 0 != k != root else 0) for k, head in enumerate(heads)]
    for k in range(1, len(heads)):
        above = new = rng.randrange(1, len(heads))
        while above not in (0, k):
            above = heads[above]
        if not above and rng.random() < rate:
            heads[k] = new
    return heads


def write(path, tokens, rng, rate):
    lines, start = [], 0
    for end, (_, _, is_last) in enumerate(tokens, 1):
        if not is_last and end < len(tokens):
            continue
        sentence, start, k = tokens[start:end], end, 0
        heads = attach([word for _, words, _ in sentence for word in words], rng, rate)
        for form, words, _ in sentence:
            if len(words) > 1:
                lines.append(f"{k + 1}-{k + len(words)}\t{form}" + "\t_" * 8)
            for word in words:
                k += 1
                *tags, relation = (word[field] or "_" for field in FIELDS)
                cells = [k, word["form"] if len(words) > 1 else form, *tags, heads[k], relation]
                lines.append("\t".join(map(str, cells)) + "\t_\t_")
        lines.append("")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def damage(source, path, seed, rate, n_sentences=120):
    rng = random.Random(seed)
    return write(path, damaged(tokens_of(source, n_sentences), rng, rate), rng, rate)


def check_equal(gold, predicted):
    ours = conll18.compare(slpy.read(gold), slpy.read(predicted))
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, predicted)))
    theirs = {name.lower(): score for name, score in theirs.items()}
    for name in conll18.METRICS:
        row, score = ours["metrics"][name], theirs[name]
        assert ours[name] == ours.ratios[name].value == score.f1, name
        assert (row["precision"], row["recall"]) == (score.precision, score.recall), name
        assert row.get("aligned_accuracy") == score.aligned_accuracy, name
    return ours


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.05), (1, 0.3), (2, 0.6), (3, 0.9)])
def test_the_samples_score_as_udeval_has_it(samples, tmp_path, seed, rate):
    gold = damage(samples / "test.conllu", tmp_path / "gold", seed + 10, rate * (seed > 0))
    scores = check_equal(gold, damage(samples / "test.conllu", tmp_path / "out", seed, rate))
    assert all(0 < scores[name] < 1 for name in conll18.METRICS if seed < 2)


@pytest.mark.parametrize("treebank", TREEBANKS)
@pytest.mark.parametrize("rate", [0.03, 0.4])
def test_treebanks_score_as_udeval_has_it(data, tmp_path, treebank, rate):
    blocks = (data / treebank).read_text(encoding="utf-8").split("\n\n")[:120]
    (gold := tmp_path / "gold").write_text("\n\n".join(blocks) + "\n\n", encoding="utf-8")
    predicted = damage(gold, tmp_path / "out", 0, rate)
    check_equal(gold, predicted)
    check_equal(predicted, gold)


def test_systems_with_other_sentences_can_be_compared(samples, tmp_path):
    source = samples / "test.conllu"
    gold, good, bad = (
        slpy.read(damage(source, tmp_path / str(rate), 0, rate)) for rate in (0, 0.05, 0.3)
    )
    assert len({len(gold), len(good), len(bad)}) == 3
    both = compare_scores(conll18.compare(gold, good), conll18.compare(gold, bad), "bad", 0)
    assert both.main[0] == "las"
    assert all(test["low"] > 0 for test in both["compare"]["scores"].values())


def read_words(path, text):
    lines = [f"{k}\t{form}" + "\t_" * 8 + "\n" for k, form in enumerate(text.split(), 1)]
    path.write_text("".join(lines) + "\n", encoding="utf-8")
    return slpy.read(path, format="conllu")


def test_without_gold_trees_their_scores_are_left_out(tmp_path):
    gold, predicted = read_words(tmp_path / "a", "a b c"), read_words(tmp_path / "b", "a bc")
    scores = conll18.compare(gold, predicted)
    assert (scores["words"], scores["las"]) == (0.4, None)
    assert "LAS" not in scores.text
    assert conll18.compare(gold, predicted, conll18.SEGMENTATION).text.splitlines() == [
        "metric     precision  recall      f1",
        "Tokens         50.00   33.33   40.00",
        "Sentences     100.00  100.00  100.00",
        "Words          50.00   33.33   40.00",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ab cx e", r"b:2: found 'cx e' where .*a:3 has 'cd e'"),
        ("ab", r"b: found no more text where .*a:3 has 'cd e'"),
        ("abcde f", r"b:2: found 'f' where .*a has no more text"),
    ],
)
def test_another_text_is_refused(tmp_path, text, message):
    with pytest.raises(slpy.DataError, match=message):
        conll18.compare(read_words(tmp_path / "a", "a b cd e"), read_words(tmp_path / "b", text))
