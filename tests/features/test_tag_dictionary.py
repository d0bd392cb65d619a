import slpy
from slpy.data.column import Column
from slpy.features.tag_dictionary import TagDictionary

# Ten tokens, so each is a fold.
WORDS = Column.of(["Can", "can", "can", "fish", "Fish", "rare", "and", "and", "new", "new"])
TAGS = Column.of(["AUX", "AUX", "NOUN", "NOUN", "VERB", "ADJ", "CC", "CC", "", "ADJ"])
HELD_OUT = ["AUX\tNOUN", "AUX\tNOUN", "AUX", "VERB", "NOUN", "_", "CC", "CC", "ADJ", "_"]


def test_a_token_does_not_learn_from_its_own_tag():
    dictionary, classes = TagDictionary().extended(WORDS, TAGS)
    assert classes.cells() == HELD_OUT
    found = dictionary.column(Column.of(["CAN", "rare", "new", "other"]))
    assert found.cells() == ["AUX\tNOUN", "ADJ", "ADJ", "_"]


def test_nor_when_training_goes_on_with_the_same_corpus():
    dictionary, _ = TagDictionary().extended(WORDS, TAGS)
    again, classes = dictionary.extended(WORDS, TAGS)
    assert classes.cells() == HELD_OUT
    assert again.classes == dictionary.classes


def test_another_corpus_adds_to_the_old_tags():
    dictionary, _ = TagDictionary().extended(WORDS, TAGS)
    more, classes = dictionary.extended(Column.of(["rare", "odd"]), Column.of(["NOUN", "ADJ"]))
    assert classes.cells() == ["ADJ", "_"]
    assert more.classes == {**dictionary.classes, "rare": "ADJ\tNOUN", "odd": "ADJ"}


def test_a_tagger_keeps_its_dictionary(samples, tmp_path):
    train, test = (slpy.read(samples / f"{name}.conllu") for name in ("train", "test"))
    tagger = slpy.Tagger(target=["upos", "feats"]).fit(train)
    tagger.save(tmp_path / "model")
    loaded = slpy.load(tmp_path / "model")
    assert loaded.model_.features.dictionary.classes["."] == "PUNCT _"
    words = [[word.form for word in sentence] for sentence in test]
    expected = tagger.annotate(test).columns["feats"].cells()
    assert [tag for tags in loaded.predict(words, target="feats") for tag in tags] == expected
