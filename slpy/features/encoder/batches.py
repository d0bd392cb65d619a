"""Running an encoder over a corpus. A row, be it a word or a document, is the mean of its pieces.

A batch holds sentences with the same number of pieces, and runs on one thread. Nothing is padded
and no sum is shared out, so a sentence gets the same vectors whatever is encoded with it.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from slpy.base.arrays import Ids, Offsets, offsets_of, run_members
from slpy.data.column import Column
from slpy.features.encoder.network import Network, one_thread

# Pieces in a batch. More would no longer fit the cache.
_BATCH = 512
_LARGEST = float(np.finfo(np.float16).max)


def encode_rows(
    network: Network, text: Column, offsets: Offsets, threads: int, advance: Callable[[int], object]
) -> NDArray[np.float16]:
    """[row, dimension]. Each group is read as one text. `advance` is told of finished rows."""
    text = text.compact()
    split = [np.array(network.pieces(string), np.int32) for string in text.strings]
    places, bounds = run_members(offsets_of([len(pieces) for pieces in split]), text.ids)
    pieces = np.concatenate([np.empty(0, np.int32), *split])[places]
    vectors = np.empty((len(text.ids), network.dimensions), np.float16)

    def encode(groups: Offsets) -> int:
        rows, _ = run_members(offsets, groups)
        places, row_bounds = run_members(bounds, rows)
        vectors[rows] = _means(network, pieces[places].reshape(len(groups), -1), row_bounds)
        return len(rows)

    batches = _batches(np.diff(bounds[offsets]))
    with one_thread(), _mapping(threads) as mapped:
        for count in mapped(encode, batches):
            advance(count)
    return vectors


def windows(length: int, window: int) -> Iterator[tuple[int, int, int]]:
    """Where each window starts, and the pieces from and up to which it gives the vectors.

    Windows overlap by a quarter, so every piece has an eighth of one as context on either side.
    """
    starts = [*range(0, length - window, max(1, window - window // 4)), max(0, length - window)]
    cuts = [0, *((a + window + b) // 2 for a, b in pairwise(starts)), length]
    return zip(starts, cuts, cuts[1:], strict=False)


def _batches(lengths: Offsets) -> Iterator[Offsets]:
    """The longest first, so that threads finish together."""
    order = np.argsort(-lengths, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(alike):
            size = max(1, _BATCH // int(lengths[alike[0]]))
            yield from np.array_split(alike, -(-len(alike) // size))


def _means(network: Network, pieces: Ids, bounds: Offsets) -> NDArray[np.float32]:
    """For pieces as [sentence, piece], of which row r has those from `bounds[r]`, end to end."""
    counts = np.diff(bounds)
    owners = np.repeat(np.arange(len(counts)), counts).reshape(pieces.shape)
    sums = np.zeros((len(counts), network.dimensions), np.float32)
    for start, first, stop in windows(pieces.shape[1], network.window):
        vectors = network.run(pieces[:, start : start + network.window])
        kept = vectors[:, first - start : stop - start].reshape(-1, network.dimensions)
        torch.from_numpy(sums).index_add_(
            0, torch.from_numpy(owners[:, first:stop].flatten()), torch.from_numpy(kept)
        )
    sums /= counts[:, None]
    return sums.clip(-_LARGEST, _LARGEST)


@contextmanager
def _mapping(threads: int) -> Iterator[Callable[..., Iterator[int]]]:
    """A `map` whose threads have all ended afterwards, also after Ctrl-C."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map if threads > 1 else map
    finally:
        pool.shutdown(cancel_futures=True)
