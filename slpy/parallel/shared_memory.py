"""Arrays that several processes see."""

import mmap
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from slpy._ext.base.pages import HUGE_PAGE, remap_huge, remap_private
from slpy.base.errors import RunError
from slpy.parallel import workers


class SharedArray:
    """A zeroed `array` that workers share if it is part of their handler.

    It has no name, so nothing is left behind after a kill, and it is not in /dev/shm, which
    can be too small.
    """

    def __init__(
        self, shape: int | tuple[int, ...], dtype: DTypeLike, huge_pages: bool = False
    ) -> None:
        """Huge pages suit an array that is read all over, but are taken at once, not on use."""
        import tempfile

        size = max(1, int(np.prod(shape)) * np.dtype(dtype).itemsize)
        self._descriptor = -1
        try:
            if workers.start_method() != "fork":
                with tempfile.TemporaryFile() as file:
                    file.write(bytes(size))  # a hole would raise SIGBUS once the disk is full
                    file.flush()
                    self._descriptor = os.dup(file.fileno())
            self._map(shape, dtype, size, huge_pages)
        except OSError as error:
            raise RunError(f"cannot share memory between processes: {error.strerror}") from error

    def detach(self, part: slice) -> None:
        """Give this process its own copy of a part of a flat array, which must be whole pages."""
        if len(own := self.array[part]):
            kept = own.copy()
            remap_private(own.view(np.uint8))
            own[:] = kept

    def _map(
        self, shape: int | tuple[int, ...], dtype: DTypeLike, size: int, huge_pages: bool = False
    ) -> None:
        self._layout = (shape, dtype, size)
        if huge_pages and self._descriptor < 0 and size > 2 * HUGE_PAGE and sys.platform == "linux":
            mapping = mmap.mmap(-1, size + 2 * HUGE_PAGE)
            offset = remap_huge(mapping)
        else:
            mapping, offset = mmap.mmap(self._descriptor, size), 0
        self.array: NDArray[Any] = np.ndarray(shape, dtype, mapping, offset)

    def __getstate__(self) -> tuple[Any, ...]:
        from multiprocessing.reduction import DupFd

        return DupFd(self._descriptor), self._layout

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._descriptor = state[0].detach()
        self._map(*state[1])

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        if self._descriptor >= 0:
            close(self._descriptor)
