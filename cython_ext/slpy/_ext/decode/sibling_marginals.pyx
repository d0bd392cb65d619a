"""Each candidate arc's probability over projective trees, with siblings and grandparents.

This is inside-outside on the chart of sibling_chart.pyx: the same steps with sums for maxima, and
then backwards, each cell passing its probability on to the cells that it was made of.
"""

cimport cython
from libc.math cimport INFINITY, exp, log1p

from slpy._ext.decode.candidate_graph cimport (
    NO_HEAD, SLOTS, Arc, CandidateGraph, PartScorer, Side, dependent_of, sibling_score, slot_of
)
from slpy._ext.decode.tree_decoder cimport allow_interrupt

import numpy as np

# A term this far below its sum is lost in a double.
cdef double NEGLIGIBLE = -40


cdef struct Cell:
    # The logarithm of the sum over its trees, and the probability that a tree goes through it.
    double total
    double share


def graph_of(const int[:, ::1] candidates, PartScorer scorer not None):
    """From candidates of shape (n, MAX_CANDIDATES)."""
    cdef CandidateGraph graph = CandidateGraph()
    graph.build(&candidates[0, 0], candidates.shape[0], scorer)
    return graph


def sibling_marginals(CandidateGraph graph not None, double scale, bint single_root):
    """log Z and marginals[dependent, head], with every score multiplied by `scale`.

    log Z is -inf if there is no projective tree. It counts a side with no child as 0.
    """
    cdef SumChart chart = SumChart(graph, scale, single_root)
    cdef int left, right, arc, slot, n = graph.n
    marginals = np.zeros((n + 1, n + 1))
    cdef double[:, ::1] view = marginals
    with nogil:
        for right in range(n + 1):
            allow_interrupt(n)
            for slot in range(SLOTS):
                chart.complete(right, right)[slot].total = 0
            for left in range(right - 1, -1, -1):
                chart.extend(left, right)
                chart.extend(right, left)
        chart.complete(0, n).share = 1
        chart.is_backward = True
        for right in range(n, 0, -1):
            for left in range(right):
                chart.extend(right, left)
                chart.extend(left, right)
        for arc in range(SLOTS, (n + 1) * SLOTS):
            if graph.arcs[arc].head != NO_HEAD:
                for slot in range(SLOTS):
                    view[dependent_of(arc), graph.arcs[arc].head] += chart.under(arc)[slot].share
    return chart.complete(0, n).total, marginals


def crossing_arcs(CandidateGraph graph not None, const int[::1] heads):
    """[dependent, head]: whether a candidate crosses another word's arc in the tree `heads`."""
    if heads.shape[0] != graph.n:
        raise ValueError("the heads do not fit the sentence")
    found = np.zeros((graph.n + 1, graph.n + 1), np.uint8)
    cdef unsigned char[:, ::1] view = found
    cdef int arc, word, head, other
    cdef long long first, second
    for arc in range(SLOTS, (graph.n + 1) * SLOTS):
        word, head = dependent_of(arc), graph.arcs[arc].head
        if head != NO_HEAD:
            for other in range(1, graph.n + 1):
                first = (other - word) * (other - head)
                second = (heads[other - 1] - word) * (heads[other - 1] - head)
                view[word, head] |= first * second < 0
    return found.view(np.bool_)


@cython.final
cdef class SumChart:
    """Each step is a call of `link`, so that one description serves both directions."""

    cdef CandidateGraph graph
    cdef double scale
    cdef bint single_root, is_backward
    cdef double[:, ::1] memory
    # [head, end, slot of the head's arc], and then [arc, the same slot].
    cdef Cell* cells
    # [word]: how many candidate heads it has. The root has one slot.
    cdef int[::1] n_slots

    def __init__(self, CandidateGraph graph, double scale, bint single_root):
        cdef int arc, size = graph.n + 1
        self.graph, self.scale, self.single_root = graph, scale, single_root
        self.memory = np.empty((size * (size + SLOTS) * SLOTS, 2))
        self.cells = <Cell*>&self.memory[0, 0]
        for arc in range(self.memory.shape[0]):
            self.cells[arc] = Cell(-INFINITY, 0)
        self.n_slots = np.zeros(size, np.int32)
        self.n_slots[0] = 1
        for arc in range(SLOTS, size * SLOTS):
            self.n_slots[dependent_of(arc)] += graph.arcs[arc].head != NO_HEAD

    cdef inline Cell* complete(self, int head, int end) noexcept nogil:
        return self.cells + (<size_t>head * (self.graph.n + 1) + end) * SLOTS

    cdef inline Cell* under(self, int arc) noexcept nogil:
        return self.complete(self.graph.n + 1, arc)

    cdef inline Cell* half(self, int arc, int end) noexcept nogil:
        return self.complete(dependent_of(arc), end) + slot_of(arc)

    cdef inline void link(self, Cell* whole, Cell* a, Cell* b, double score) noexcept nogil:
        """One way to make `whole`: of `a`, of `b` unless it is NULL, and of parts with `score`."""
        cdef double total = a.total + (b.total if b else 0) + self.scale * score
        cdef double share, lead = total - whole.total
        if not lead > NEGLIGIBLE:
            return
        if not self.is_backward:
            whole.total = max(total, whole.total)
            if lead < -NEGLIGIBLE:
                whole.total += log1p(exp(min(lead, -lead)))
        elif whole.share:
            share = whole.share * exp(lead)
            a.share += share
            if b:
                b.share += share

    cdef void extend(self, int head, int end) noexcept nogil:
        cdef const Side* side = &self.graph.sides[2 * head + (end > head)]
        cdef int k, slot, arc, step = 1 if end > head else -1, count = 0, none = side.count + 1
        cdef double score
        while count < side.count and step * dependent_of(side.arcs[count]) <= step * end:
            count += 1
        cdef bint ends_at_child = count > 0 and dependent_of(side.arcs[count - 1]) == end
        if ends_at_child and not self.is_backward:
            self.attach(side, side.arcs[count - 1], step)
        for k in range(count):
            arc = side.arcs[k]
            score = sibling_score(side, k + 1, none) - sibling_score(side, 0, none)
            for slot in range(self.n_slots[head]):
                self.link(
                    self.complete(head, end) + slot, self.under(arc) + slot, self.half(arc, end),
                    score,
                )
        if ends_at_child and self.is_backward:
            self.attach(side, side.arcs[count - 1], step)

    cdef void attach(self, const Side* side, int arc, int step) noexcept nogil:
        cdef const Arc* own = &self.graph.arcs[arc]
        cdef int slot, inner, sibling
        cdef double score
        cdef Cell gap
        for inner in range(1 if self.single_root and own.head == 0 else own.rank):
            sibling = side.arcs[inner - 1] if inner else NO_HEAD
            gap = Cell(-INFINITY, 0)
            self.sum_gap(&gap, sibling, arc, step)
            score = own.score + sibling_score(side, inner, own.rank)
            for slot in range(self.n_slots[own.head]):
                self.link(
                    self.under(arc) + slot, &gap, self.under(sibling) + slot if inner else NULL,
                    score + own.grandparents[slot],
                )
            if gap.share:
                self.fill_gap(&gap, sibling, arc, step)

    cdef inline void sum_gap(self, Cell* gap, int sibling, int arc, int step) noexcept nogil:
        """Gaps are not stored, so the way back works each out again."""
        cdef bint was_backward = self.is_backward
        self.is_backward = False
        self.fill_gap(gap, sibling, arc, step)
        self.is_backward = was_backward

    cdef void fill_gap(self, Cell* gap, int sibling, int arc, int step) noexcept nogil:
        """The words between an arc's dependent and its inner sibling's, or else its head."""
        if sibling == NO_HEAD:
            self.link(gap, self.half(arc, self.graph.arcs[arc].head + step), NULL, 0)
            return
        cdef int end = dependent_of(sibling)
        while end != dependent_of(arc):
            self.link(gap, self.half(sibling, end), self.half(arc, end + step), 0)
            end += step
