"""Memory that grows without the GIL."""

cimport cython
from libc.stdlib cimport free, realloc


cdef class Buffer:
    """Scratch memory that grows without the GIL."""

    def __dealloc__(self):
        free(self.data)

    cdef void* reserve(self, size_t size) except NULL nogil:
        cdef void* grown
        if size >= self.capacity:
            grown = realloc(self.data, size + size // 2 + 64)
            if grown == NULL:
                with gil:
                    raise MemoryError
            self.data, self.capacity = grown, size + size // 2 + 64
        return self.data


@cython.final
cdef class Record(Buffer):
    """One output, in whatever compact form its task chooses, with its loss."""

    cdef int32_t* extend(self, Py_ssize_t count) except NULL nogil:
        self.payload = <int32_t*>self.reserve((self.size + count) * sizeof(int32_t))
        self.size += count
        return self.payload + self.size - count
