from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

PIECES: dict[str, int]

class AttributeHasher:
    @property
    def n_attributes(self) -> int: ...
    def __init__(self, attributes: Sequence[tuple[Callable[[str], str], int, int]]) -> None: ...
    def hashes(self, words: list[str]) -> NDArray[np.uint64]: ...

def piece_of(word: str, piece: int, size: int) -> str: ...
