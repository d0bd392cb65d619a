"""A dense vector for each row of a corpus: a pretrained encoder's, or the user's own."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slpy.base import limits
from slpy.base.arrays import Offsets
from slpy.base.errors import DataError
from slpy.base.state import State, require, stored_count, stored_strings
from slpy.data.column import Column


@dataclass(frozen=True)
class Encoder:
    """Which pretrained encoder, read at which of its layers. A model stores this, not weights."""

    # On Hugging Face; or a folder's absolute path, which has no revision.
    name: str
    revision: str | None
    # From 1, or 0 for the input embeddings.
    layer: int
    dimensions: int
    # Of its tokeniser, and its weights up to that layer.
    fingerprint: str

    def is_same(self, other: "Encoder") -> bool:
        """Whatever they are called, and wherever they lie."""
        return (self.fingerprint, self.layer) == (other.fingerprint, other.layer)

    def __str__(self) -> str:
        return f"layer {self.layer} of {self.name}"

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        name, revision, fingerprint = state["name"], state["revision"], state["fingerprint"]
        require(isinstance(name, str) and isinstance(fingerprint, str))
        require(revision is None or revision.isalnum())
        layer = stored_count(state["layer"], 0, 2**16)
        dimensions = stored_count(state["dimensions"], 1, limits.DIMENSIONS)
        return cls(name, revision, layer, dimensions, fingerprint)


@dataclass(frozen=True)
class EmbeddingSource:
    """Where a model gets its embeddings: from an encoder, or with none from the user."""

    dimensions: int
    encoder: Encoder | None = None
    # The inputs that the encoder reads, as one text.
    columns: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(self.encoder or f"embeddings of {self.dimensions} dimensions")

    def state(self) -> State:
        encoder = self.encoder and self.encoder.state()
        return {"dimensions": self.dimensions, "encoder": encoder, "columns": list(self.columns)}

    @classmethod
    def from_state(cls, state: State, inputs: Sequence[str]) -> Self:
        dimensions = stored_count(state["dimensions"], 1, limits.DIMENSIONS)
        if state["encoder"] is None:
            return cls(dimensions)
        encoder, columns = Encoder.from_state(state["encoder"]), stored_strings(state["columns"])
        require(encoder.dimensions == dimensions and columns and {*columns} <= {*inputs})
        return cls(dimensions, encoder, tuple(columns))


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Vectors that ride on a corpus, so that it is encoded once for every model that reads it."""

    # [row, dimension], in float16 or float32.
    values: NDArray[np.floating[Any]]
    # What made them, and from which text. The user's own vectors have neither.
    encoder: Encoder | None = None
    text: Column | None = None
    # Whether they were only left by a model that needed them. A new model then reads them only
    # if its options name the encoder.
    is_cache: bool = False

    @classmethod
    def own(cls, vectors: ArrayLike, offsets: Offsets) -> Self:
        """From an array of [row, dimension], or a list with such an array for each group."""
        shape = "embeddings must be numbers, [token or example, dimension]"
        try:
            if isinstance(vectors, list | tuple) and vectors and np.ndim(vectors[0]) == 2:
                _check_lengths([np.shape(group)[0] for group in vectors], offsets)
                vectors = np.concatenate(vectors)
            given = np.asarray(vectors)
        except DataError:
            raise
        except (IndexError, TypeError, ValueError) as error:
            raise DataError(f"{shape}, with the same dimensions throughout") from error
        if given.ndim != 2 or given.dtype.kind not in "biuf":
            raise DataError(f"{shape}, not {given.dtype} of shape {given.shape}")
        if len(given) != offsets[-1]:
            raise DataError(
                f"found {len(given):,} embeddings, expected {offsets[-1]:,}: one for each token or"
                " example"
            )
        if not 1 <= given.shape[1] <= limits.DIMENSIONS:
            raise DataError(f"embeddings must have from 1 to {limits.DIMENSIONS:,} dimensions")
        with np.errstate(over="ignore"):
            values: Any = given.astype(np.float16 if given.dtype == np.float16 else np.float32, "C")
        if len(faulty := np.flatnonzero(~np.isfinite(values).all(axis=1))):
            raise DataError(f"embedding {faulty[0]} has a value that is NaN, infinite or too large")
        return cls(values)

    def are_of(self, encoder: Encoder, text: Column) -> bool:
        if self.encoder is None or self.text is None or not self.encoder.is_same(encoder):
            return False
        return self.text is text or (len(self.text.ids) == len(text.ids) and self.text.equals(text))

    def take(self, rows: Offsets) -> Self:
        return replace(self, values=self.values[rows], text=self.text and self.text.take(rows))

    @classmethod
    def join(cls, parts: Sequence["Embeddings | None"]) -> Self | None:
        """A cache is dropped unless every part has it."""
        present = [part for part in parts if part]
        kinds = {part and (part.encoder, part.values.shape[1]) for part in parts}
        if len(kinds) == 1 and present:
            texts = [part.text for part in present if part.text]
            values = np.concatenate([part.values for part in present])
            is_cache = all(part.is_cache for part in present)
            return cls(values, present[0].encoder, Column.join(texts) if texts else None, is_cache)
        if not all(part.is_cache for part in present):
            raise DataError("corpora can be joined only if both have the same kind of embeddings")
        return None


def _check_lengths(lengths: list[int], offsets: Offsets) -> None:
    expected = np.diff(offsets).tolist()
    if len(lengths) != len(expected):
        raise DataError(f"found embeddings for {len(lengths):,} of {len(expected):,} sentences")
    for group, (found, wanted) in enumerate(zip(lengths, expected, strict=True)):
        if found != wanted:
            raise DataError(f"example {group}: found {found} embeddings for {wanted} tokens")
