"""A part-of-speech tagger written from nothing; docs/tutorial.md walks through it.

Usage: python pos_tagger.py TRAIN TEST
Each file holds a line of words, then a line of their tags, and so on.
"""

import operator
import sys
from itertools import chain

import numpy as np

import slpy


class Tagging(slpy.Task):
    """x is a list of words and y a list of tags.

    The weights form a table with a column for each tag. It has a row for each tag that may come
    before, one for the start of a sentence, one for each known word and one for all others.
    """

    def __init__(self, words, tags):
        self.words, self.tags = words, tags
        self.start = len(tags)
        self.n_features = (len(tags) + 1 + len(words) + 1) * len(tags)
        self.mistakes = 1 - np.eye(len(tags), dtype=np.float32)  # [gold tag, tag]

    def word_rows(self, x):
        return self.start + 1 + self.words.indices(x, unknown=len(self.words))

    def features(self, x, y):
        columns = self.tags.indices(y)
        rows = np.concatenate([self.word_rows(x), [self.start], columns[:-1]])
        return rows * len(self.tags) + np.concatenate([columns, columns]), 1

    def loss(self, gold, y):
        return sum(map(operator.ne, gold, y))

    def decode(self, x, w):
        return self.best_tags(x, w, bonus=0)

    def decode_with_loss(self, x, gold, w):
        return self.best_tags(x, w, bonus=self.mistakes.take(self.tags.indices(gold), axis=0))

    def best_tags(self, x, w, bonus):
        table, names = w.reshape(-1, len(self.tags)), self.tags.names
        emissions = table.take(self.word_rows(x), axis=0) + bonus
        path = slpy.viterbi(emissions, table[: self.start], start=table[self.start])
        return [names[tag] for tag in path.tolist()]


def read(path):
    with open(path, encoding="utf-8-sig") as file:
        lines = [line.split() for line in file if line.strip()]
    return lines[::2], lines[1::2]


def main(train_path, test_path):
    X, Y = read(train_path)
    task = Tagging(words=slpy.Lexicon(chain(*X)), tags=slpy.Lexicon(chain(*Y)))
    slpy.check_task(task, X[:5], Y[:5])
    model = slpy.StructuredModel(task, solver="dcd", C=1.0, tol=0.1).fit(X, Y)

    X, Y = read(test_path)
    mistakes = sum(map(task.loss, Y, model.predict(X)))
    print(f"accuracy {100 * (1 - mistakes / sum(map(len, Y))):.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
