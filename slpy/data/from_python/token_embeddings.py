"""Tokens that bring a dense vector: as a value of their dict, or as the last of their tuple."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from slpy.base.errors import DataError


def split_embeddings(sentences: list[list[Any]]) -> tuple[list[list[Any]], list[Any] | None]:
    """The tokens without their vectors; and those, if the first token has one."""
    first = next((sentence[0] for sentence in sentences if sentence), None)
    if not (places := _places(first)):
        return sentences, None
    plain, vectors = [], []
    for number, sentence in enumerate(sentences):
        for token in sentence:
            if _places(token) != places:
                raise DataError(f"sentence {number}: a token's vectors are not as the first one's")
            parts = [token[place] for place, _ in places]
            vectors.append(np.concatenate(parts) if len(parts) > 1 else parts[0])
        plain.append(list(map(_without_vectors, sentence)))
    return plain, vectors


def _places(token: Any) -> list[tuple[Any, int]]:
    """Each vector's key or index, and its length."""
    if isinstance(token, Mapping):
        return sorted(((key, len(x)) for key, x in token.items() if _is_vector(x)), key=str)
    has_one = isinstance(token, tuple) and len(token) > 1 and _is_vector(token[-1])
    return [(-1, len(token[-1]))] if has_one else []


def _without_vectors(token: Any) -> Any:
    if isinstance(token, Mapping):
        return {key: value for key, value in token.items() if not _is_vector(value)}
    return token[:-1] if len(token) > 2 else token[0]


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biuf"
