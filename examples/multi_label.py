"""Several labels for each document, chosen together, with a weight for each pair of labels.

Usage: python multi_label.py
The documents are made up: each mentions only some of its topics, so the others must be inferred.
"""

from itertools import chain, product

import numpy as np

import slpy


class LabelSets(slpy.Task):
    """x is a list of words, and y has a 0 or a 1 for each label.

    The weights form a table with a column for each label. It has a row for each other label, one
    for each known word and one for all others. A label paired with itself is that label's bias.
    """

    def __init__(self, words, n_labels, with_pairs=True):
        self.words, self.n_labels = words, n_labels
        self.n_features = (n_labels + len(words) + 1) * n_labels
        self.pairs = np.tri(n_labels) if with_pairs else np.eye(n_labels)
        # Every set is scored. With many labels, list only the sets that training has.
        self.sets = np.array(list(product([0, 1], repeat=n_labels)))

    def word_rows(self, x):
        return self.n_labels + self.words.indices(x, unknown=len(self.words))

    def features(self, x, y):
        rows = np.concatenate([np.arange(self.n_labels), self.word_rows(x)])
        values = np.vstack([np.outer(y, y) * self.pairs, np.tile(y, (len(x), 1))])
        return rows[:, None] * self.n_labels + np.arange(self.n_labels), values

    def loss(self, gold, y):
        return np.count_nonzero(gold != y)

    def decode(self, x, w):
        return self.sets[self.scores(x, w).argmax()]

    def decode_with_loss(self, x, gold, w):
        return self.sets[(self.scores(x, w) + (self.sets != gold).sum(axis=1)).argmax()]

    def scores(self, x, w):
        table = w.reshape(-1, self.n_labels)
        of_words = table[self.word_rows(x)].sum(axis=0)
        of_pairs = self.sets @ (table[: self.n_labels] * self.pairs)
        return ((of_words + of_pairs) * self.sets).sum(axis=1)


TOPICS = ["grain", "wheat", "oil", "shipping", "money", "rates"]
STORIES = [("grain", "wheat"), ("grain", "shipping"), ("oil", "shipping"), ("money", "rates")]


def documents(count, rng):
    """A word such as `oil7` is about oil. A third of the words stray from the story."""
    X, Y = [], []
    for story in rng.choice(STORIES, count):
        topics = [rng.choice(TOPICS if rng.random() < 1 / 3 else story) for _ in range(6)]
        X.append([f"{topic}{rng.integers(20)}" for topic in topics])
        Y.append(np.isin(TOPICS, story).astype(int))
    return X, Y


def main():
    rng = np.random.default_rng(0)
    (X, Y), (test_X, test_Y) = documents(200, rng), documents(500, rng)
    for name, with_pairs in ("labels alone", False), ("with label pairs", True):
        task = LabelSets(slpy.Lexicon(chain(*X)), len(TOPICS), with_pairs)
        slpy.check_task(task, X[:3], Y[:3])
        model = slpy.StructuredModel(task, C=0.1, tol=0.1).fit(X, Y)
        is_right = np.all(np.equal(model.predict(test_X), test_Y), axis=1)
        print(f"{name}: whole sets right {100 * is_right.mean():.1f}")


if __name__ == "__main__":
    main()
