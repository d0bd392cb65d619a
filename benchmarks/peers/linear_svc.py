"""scikit-learn's LinearSVC on tf-idf of words, for `label TAB text` files."""

import pickle
from argparse import Namespace
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.peers.program import main, training_call


def train(arguments: Namespace) -> None:
    labels, texts = _read(arguments.file)
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    vectors = vectorizer.fit_transform(texts)
    with training_call(arguments.log):
        model = LinearSVC(random_state=0).fit(vectors, labels)
    Path(arguments.model).write_bytes(pickle.dumps((vectorizer, model)))


def predict(arguments: Namespace) -> None:
    vectorizer, model = pickle.loads(Path(arguments.model).read_bytes())
    _, texts = _read(arguments.file)
    with open(arguments.output, "w", encoding="utf-8") as file:
        file.writelines(f"{label}\n" for label in model.predict(vectorizer.transform(texts)))


def _read(path: str) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8") as file:
        rows = [line.split("\t", 1) for line in file]
    return [label for label, _ in rows], [text for _, text in rows]


if __name__ == "__main__":
    main(train, predict)
