"""Embeddings as features: centred, decorrelated and scaled to suit the sparse ones beside them.

An encoder's dimensions differ in size a hundredfold and are strongly correlated, which would
stall the solvers. Whitening also makes a user's vectors count alike, whatever their units.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.errors import DataError
from slpy.base.state import State, require, stored_array
from slpy.data.corpus import Corpus
from slpy.data.embeddings import EmbeddingSource
from slpy.features.weights import Items

# Rows are converted so many at a time, and at most so many are sampled for the covariance.
_BLOCK = 2**11
_SAMPLE = 2**15
# Only the directions with the most variance are kept.
MOST_FEATURES = 1024
# Added to each direction's variance, where the mean is 1, so that noise is not blown up.
SHRINKAGE = 0.5
# The squared length of a token's or example's dense features, over that of its sparse ones.
DENSE_SHARE = 0.5
# In standard deviations. A dimension that hardly varied in training must not swamp the others.
_FARTHEST = 50


@dataclass(frozen=True, eq=False)
class DenseFeatures:
    """A linear map from a row's embedding to its dense features."""

    # [dimension]
    means: Floats
    scales: Floats
    # [dimension, feature], in float16.
    projection: Floats

    def __len__(self) -> int:
        return len(self.projection.T)

    @classmethod
    def fit(cls, corpus: Corpus, squared_length: float) -> Self:
        """The features of a row then have this squared length, on average."""
        assert corpus.embeddings
        vectors = corpus.embeddings.values
        blocks = [vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK)]
        means = np.sum([block.sum(axis=0, dtype=float) for block in blocks], axis=0) / len(vectors)
        squares = np.sum([np.square(block - means).sum(axis=0) for block in blocks], axis=0)
        deviations = np.sqrt(squares / len(vectors))
        varies = deviations > np.maximum(1e-6 * np.abs(means), 1e-30)
        scales = np.divide(1, deviations, out=np.zeros_like(means), where=varies)
        standard = cls(means.astype(np.float32), scales.astype(np.float32), np.empty(0, np.float32))
        sample = standard._standardised(vectors[:: -(-len(vectors) // _SAMPLE)])
        variances, directions = np.linalg.eigh(sample.T @ sample / np.float32(len(sample)))
        count = min(MOST_FEATURES, len(sample))
        variances, directions = variances[::-1][:count].clip(0), directions[:, ::-1][:, :count]
        total = max(float((variances / (variances + SHRINKAGE)).sum()), 0.1)
        projection = directions * np.sqrt(squared_length / total / (variances + SHRINKAGE))
        return cls(standard.means, standard.scales, projection.astype(np.float16, "C"))

    def values(self, corpus: Corpus) -> Floats:
        """[row, feature]"""
        if corpus.embeddings is None or corpus.embeddings.values.shape[1] != len(self.means):
            raise DataError(f"{corpus.name}: the embeddings are not those that the model reads")
        vectors, projection = corpus.embeddings.values, self.projection.astype(np.float32)
        values = np.empty((len(vectors), len(self)), np.float32)
        for start in range(0, len(vectors), _BLOCK):
            rows = slice(start, start + _BLOCK)
            np.matmul(self._standardised(vectors[rows]), projection, out=values[rows])
        return values

    def state(self) -> State:
        return {"means": self.means, "scales": self.scales, "projection": self.projection}

    @classmethod
    def from_state(cls, state: State | None, source: EmbeddingSource | None) -> Self | None:
        """For a model whose schema has this source."""
        if state is None or source is None:
            require(state is None and source is None)
            return None
        size = source.dimensions
        means, scales = (stored_array(state[k], np.float32, (size,)) for k in ("means", "scales"))
        projection = stored_array(state["projection"], np.float16, (size, None))
        require(projection.size and all(np.isfinite(x).all() for x in (means, scales, projection)))
        return cls(means, scales, projection)

    def _standardised(self, vectors: Floats) -> Floats:
        result = vectors.astype(np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            result -= self.means
            result *= self.scales
        return np.nan_to_num(result.clip(-_FARTHEST, _FARTHEST, out=result), copy=False)


def with_dense(items: Items, features: DenseFeatures | None, corpus: Corpus) -> Items:
    return items._replace(dense=features.values(corpus)) if features else items
