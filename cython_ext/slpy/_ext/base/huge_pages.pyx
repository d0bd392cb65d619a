"""Huge pages for shared weights, which are read all over and so miss the TLB on small ones.

Linux gives them to shared memory only on request, and only to a mapping that starts on one.
"""

from cpython.exc cimport PyErr_SetFromErrno
from posix cimport mman

cdef enum:
    PAGE = 2 * 1024 * 1024
    MADV_COLLAPSE = 25

HUGE_PAGE = PAGE


def remap_huge(unsigned char[::1] mapping):
    """Put shared zeros on all the whole huge pages of a fresh mapping. Return their offset."""
    cdef size_t offset = (PAGE - <size_t>&mapping[0] % PAGE) % PAGE, at
    cdef size_t size = (mapping.shape[0] - offset) // PAGE * PAGE
    cdef unsigned char* start = &mapping[offset]
    cdef int flags = mman.MAP_SHARED | mman.MAP_ANON | mman.MAP_FIXED
    if mman.mmap(start, size, mman.PROT_READ | mman.PROT_WRITE, flags, -1, 0) == mman.MAP_FAILED:
        PyErr_SetFromErrno(OSError)
    for at in range(0, size, <size_t>PAGE):
        start[at] = 0  # an untouched range is not collapsed
    mman.madvise(start, size, MADV_COLLAPSE)  # if it is refused, small pages do
    return offset
