"""Eisner's (1996) algorithm: the best projective tree, in O(n^3).

complete[h, e] scores h's best half of a subtree that reaches to e, and incomplete[h, d] the arc
from h to d with all that lies between them. The first table is also kept transposed, so that
each maximum runs along two rows. There are no back pointers: the best path is searched again.
"""

cimport cython
from libc.math cimport INFINITY

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.tree_decoder cimport TreeDecoder, allow_interrupt


cdef inline float best_sum(const float* a, const float* b, int count) noexcept nogil:
    # Four maxima, which do not wait for each other.
    cdef float[4] best = [-INFINITY, -INFINITY, -INFINITY, -INFINITY]
    cdef int k, lane
    for k in range(0, count - 3, 4):
        for lane in range(4):
            best[lane] = max(best[lane], a[k + lane] + b[k + lane])
    for k in range(count & ~3, count):
        best[0] = max(best[0], a[k] + b[k])
    return max(best[0], best[1], best[2], best[3])


cdef inline int best_place(const float* a, const float* b, int count) noexcept nogil:
    cdef int k, best = 0
    for k in range(1, count):
        if a[k] + b[k] > a[best] + b[best]:
            best = k
    return best


cdef struct Half:
    int head
    int end


@cython.final
cdef class Eisner(TreeDecoder):
    cdef Buffer table_memory, stack_memory
    cdef float* complete
    cdef float* transposed
    cdef float* incomplete
    cdef size_t size

    def __cinit__(self):
        self.table_memory, self.stack_memory = Buffer(), Buffer()

    cdef int decode(self, const float* scores, int n, int* heads) except -1 nogil:
        cdef size_t size = n + 1
        cdef int left, right
        self.size = size
        self.complete = <float*>self.table_memory.reserve(3 * size * size * sizeof(float))
        self.transposed = self.complete + size * size
        self.incomplete = self.transposed + size * size
        for right in range(n + 1):
            allow_interrupt(n)
            self.set_complete(right, right, 0)
            for left in range(right - 1, -1, -1):
                self.fill_span(scores, left, right)
        return self.trace(n, heads)

    cdef inline void set_complete(self, int head, int end, float score) noexcept nogil:
        self.complete[head * self.size + end] = self.transposed[end * self.size + head] = score

    cdef inline int count_splits(self, int left, int right) noexcept nogil:
        """A root that takes one child has no other to the left of it."""
        return 1 if left == 0 and self.single_root else right - left

    cdef void fill_span(self, const float* scores, int left, int right) noexcept nogil:
        cdef size_t i = left * self.size, j = right * self.size
        cdef int width = right - left
        cdef float inside = best_sum(
            self.complete + i + left, self.complete + j + left + 1, self.count_splits(left, right)
        )
        self.incomplete[i + right] = inside + scores[j + left]
        self.set_complete(
            left, right,
            best_sum(self.incomplete + i + left + 1, self.transposed + j + left + 1, width),
        )
        if left:
            self.incomplete[j + left] = inside + scores[i + right]
            self.set_complete(
                right, left, best_sum(self.incomplete + j + left, self.transposed + i + left, width)
            )

    cdef int trace(self, int n, int* heads) except -1 nogil:
        cdef Half* stack = <Half*>self.stack_memory.reserve((2 * n + 1) * sizeof(Half))
        cdef int head, end, first, child, left, right, split, depth = 1
        stack[0] = Half(0, n)
        while depth:
            depth -= 1
            head, end = stack[depth].head, stack[depth].end
            if head == end:
                continue
            first = min(head + 1, end)
            child = first + best_place(
                self.incomplete + head * self.size + first,
                self.transposed + end * self.size + first,
                max(end - head, head - end),
            )
            heads[child] = head
            left, right = min(head, child), max(head, child)
            split = left + best_place(
                self.complete + left * self.size + left,
                self.complete + right * self.size + left + 1,
                self.count_splits(left, right),
            )
            stack[depth] = Half(child, end)
            stack[depth + 1] = Half(left, split)
            stack[depth + 2] = Half(right, split + 1)
            depth += 3
        return 0
