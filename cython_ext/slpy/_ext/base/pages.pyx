"""Replaces pages of a shared mapping, with huge ones or with a process's own."""

from cpython.exc cimport PyErr_SetFromErrno
from posix cimport mman

cdef enum:
    PAGE = 2 * 1024 * 1024
    MADV_COLLAPSE = 25

HUGE_PAGE = PAGE


cdef int remap(void* start, size_t size, int kind) except -1:
    cdef int flags = kind | mman.MAP_ANON | mman.MAP_FIXED
    if mman.mmap(start, size, mman.PROT_READ | mman.PROT_WRITE, flags, -1, 0) == mman.MAP_FAILED:
        PyErr_SetFromErrno(OSError)
    return 0


def remap_private(unsigned char[::1] pages):
    """Put zeros that no other process sees on a part of a mapping, from the start of a page."""
    remap(&pages[0], pages.shape[0], mman.MAP_PRIVATE)


def remap_huge(unsigned char[::1] mapping):
    """Put shared zeros on all the whole huge pages of a fresh mapping. Return their offset.

    Weights are read all over, and miss the TLB on small pages. Linux gives huge ones to shared
    memory only on request, and only to a mapping that starts on one.
    """
    cdef size_t offset = (PAGE - <size_t>&mapping[0] % PAGE) % PAGE, at
    cdef size_t size = (mapping.shape[0] - offset) // PAGE * PAGE
    cdef unsigned char* start = &mapping[offset]
    remap(start, size, mman.MAP_SHARED)
    for at in range(0, size, <size_t>PAGE):
        start[at] = 0  # an untouched range is not collapsed
    mman.madvise(start, size, MADV_COLLAPSE)  # if it is refused, small pages do
    return offset
