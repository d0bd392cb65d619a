"""An encoder's vectors, against transformers used in the ordinary way."""

import os

import numpy as np
import pytest

import slpy
from slpy.data.from_python.examples import example_corpus
from slpy.data.from_python.sentences import token_corpus
from tests.encoders import WINDOW, require_extra

# Vectors are kept in float16.
CLOSE = {"rtol": 2e-3, "atol": 2e-3}


def vectors(sentences, encoder, **options):
    return slpy.encode(token_corpus(sentences, ["form"]), encoder, **options).embeddings.values


def expected(words, name, layer):
    torch, transformers = require_extra()
    tokeniser = transformers.AutoTokenizer.from_pretrained(name)
    pieces = tokeniser(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True)
    states, owners = output.hidden_states[layer][0].numpy(), np.array(pieces.word_ids())
    return np.array([states[owners == k].mean(axis=0) for k in range(len(words))])


@pytest.mark.parametrize(("given", "layer"), [(None, 2), (0, 0), (3, 3)])
def test_a_word_is_the_mean_of_its_pieces(bert, given, layer):
    sentences = [["the", "Cat", "isn't"], ["of"], ["and", "Rat", "can't"]]
    wanted = np.vstack([expected(words, bert, layer) for words in sentences])
    np.testing.assert_allclose(vectors(sentences, bert, encoder_layer=given), wanted, **CLOSE)


def test_a_document_is_the_mean_of_its_pieces_at_the_last_layer(bert):
    found = slpy.encode(example_corpus(["the dog sat"]), bert).embeddings.values
    np.testing.assert_allclose(found, expected(["the dog sat"], bert, 3), **CLOSE)


def test_neither_company_nor_threads_change_a_sentence(bert, samples):
    corpus = slpy.read(samples / "test.conllu")
    together = slpy.encode(corpus, bert, n_jobs=2)
    alone = slpy.encode(corpus[3:4], bert)
    np.testing.assert_allclose(together[3:4].embeddings.values, alone.embeddings.values, **CLOSE)


def test_long_text_is_covered(bert):
    words = list(np.random.default_rng(0).choice(["the", "dog", "and", "of"], 5 * WINDOW + 3))
    found = vectors([list(map(str, words))], bert)
    half = WINDOW // 2
    np.testing.assert_allclose(found[:half], expected(words[:WINDOW], bert, 2)[:half], **CLOSE)
    np.testing.assert_allclose(found[-4:], expected(words[-WINDOW:], bert, 2)[-4:], **CLOSE)


@pytest.mark.encoder
@pytest.mark.parametrize("window", [1, 2, 7, 28])
def test_windows_give_each_piece_once(window):
    require_extra()
    from slpy.features.encoder.batches import windows

    for length in range(1, 100):
        found = list(windows(length, window))
        assert [k for _, first, stop in found for k in range(first, stop)] == list(range(length))
        assert all(start <= first and stop <= start + window for start, first, stop in found)


def test_a_word_with_no_pieces_is_unknown_and_special_tokens_are_text(bert):
    found = vectors([["the", "\u200b", "dog"], ["the", "東", "dog"]], bert)
    np.testing.assert_allclose(found[:3], found[3:], **CLOSE)
    np.testing.assert_allclose(vectors([["[SEP]"]], bert), expected(["[ SEP ]"], bert, 2), **CLOSE)


@pytest.mark.encoder
@pytest.mark.skipif(not os.environ.get("SLPY_ENCODER"), reason="SLPY_ENCODER names no encoder")
def test_a_real_encoder_by_its_name(samples, tmp_path):
    name, words = os.environ["SLPY_ENCODER"], ["Zürich", "isn't", "unbelievably", "far", "."]
    found = vectors([words], name, encoder_layer=4)
    np.testing.assert_allclose(found, expected(words, name, 4), **CLOSE)
    train, test = (slpy.read(samples / f"{part}.conllu") for part in ("train", "test"))
    slpy.Tagger(encoder=name).fit(train).save(tmp_path / "model")
    tagger = slpy.load(tmp_path / "model")
    assert len(tagger.describe()["encoder"]["revision"]) == 40
    assert tagger.score(test) > slpy.Tagger().fit(train).score(test)
