"""The best projective tree under sibling and grandparent scores (Koo and Collins 2010, model 1).

As in Eisner's algorithm, complete[h, e] is h's half of a subtree that reaches to e, and
incomplete[arc] is an arc with all that lies under it. Each holds a score for every candidate head
of h, so the grandparent, which costs the full algorithm a factor of n, is one vector operation.
"""

cimport cython
from libc.math cimport INFINITY

from slpy._ext.decode.candidate_graph cimport dependent_of, sibling_score, slot_of
from slpy._ext.decode.tree_decoder cimport allow_interrupt

cdef enum:
    NO_ARC = -1


cdef inline BySlot filled(float score) noexcept nogil:
    cdef BySlot result
    cdef int slot
    for slot in range(SLOTS):
        result.scores[slot] = score
    return result


cdef inline void raise_to(BySlot* best, const BySlot* base, float extra) noexcept nogil:
    cdef int slot
    for slot in range(SLOTS):
        best.scores[slot] = max(best.scores[slot], base.scores[slot] + extra)


cdef inline bint is_within(int word, int head, int end) noexcept nogil:
    return word <= end if head < end else word >= end


@cython.final
cdef class SiblingChart:
    def __cinit__(self, bint single_root):
        self.single_root = single_root
        self.chart_memory, self.stack_memory = Buffer(), Buffer()

    cdef int decode(self, CandidateGraph graph, int* chosen) except -1 nogil:
        cdef int left, right, n = graph.n
        cdef size_t size = n + 1
        self.n, self.arcs, self.sides = n, graph.arcs, graph.sides
        self.complete = <BySlot*>self.chart_memory.reserve(size * (size + SLOTS) * sizeof(BySlot))
        self.incomplete = self.complete + size * size
        self.stack = <Half*>self.stack_memory.reserve(2 * size * sizeof(Half))
        for right in range(n + 1):
            allow_interrupt(n)
            self.complete[right * size + right] = filled(0)
            for left in range(right - 1, -1, -1):
                self.extend(left, right)
                self.extend(right, left)
        if not self.half(0, n) > -INFINITY:
            with gil:
                raise ValueError("the candidate arcs hold no projective tree")
        self.depth = 0
        self.push(0, n)
        while self.depth:
            self.depth -= 1
            self.trace(self.stack[self.depth], chosen)
        return 0

    cdef inline float half(self, int arc, int end) noexcept nogil:
        return self.complete[dependent_of(arc) * (self.n + 1) + end].scores[slot_of(arc)]

    cdef inline Split join(self, const Side* side, int inner, int arc) noexcept nogil:
        """The best way to fill the gap between an arc's dependent and its sibling of rank `inner`.

        The split's end is that of the dependent's half; the sibling's half has the rest.
        """
        cdef int end, head = self.arcs[arc].head, word = dependent_of(arc)
        cdef int sibling, step = 1 if word > head else -1
        cdef Split best = Split(-INFINITY, word)
        cdef float score
        if inner == 0:
            best = Split(self.half(arc, head + step), head + step)
        else:
            sibling = side.arcs[inner - 1]
            end = dependent_of(sibling)
            while end != word:
                score = self.half(sibling, end) + self.half(arc, end + step)
                end += step
                if score > best.score:
                    best = Split(score, end)
        best.score += sibling_score(side, inner, self.arcs[arc].rank)
        return best

    cdef inline int count_inner(self, int arc) noexcept nogil:
        return 0 if self.single_root and self.arcs[arc].head == 0 else self.arcs[arc].rank - 1

    cdef void attach(self, const Side* side, int arc) noexcept nogil:
        cdef BySlot best = filled(self.join(side, 0, arc).score)
        cdef int inner, slot
        for inner in range(self.count_inner(arc)):
            raise_to(
                &best, &self.incomplete[side.arcs[inner]], self.join(side, inner + 1, arc).score
            )
        for slot in range(SLOTS):
            best.scores[slot] += self.arcs[arc].score + self.arcs[arc].grandparents[slot]
        self.incomplete[arc] = best

    cdef inline float finish(self, const Side* side, int arc, int end) noexcept nogil:
        """What an outermost child adds. A side with no child counts as 0, so its score is taken."""
        return self.half(arc, end) + (
            sibling_score(side, self.arcs[arc].rank, side.count + 1)
            - sibling_score(side, 0, side.count + 1)
        )

    cdef inline void extend(self, int head, int end) noexcept nogil:
        cdef const Side* side = &self.sides[2 * head + (end > head)]
        cdef BySlot best = filled(-INFINITY)
        cdef int k, arc
        for k in range(side.count):
            arc = side.arcs[k]
            if not is_within(dependent_of(arc), head, end):
                break
            if dependent_of(arc) == end:
                self.attach(side, arc)
            raise_to(&best, &self.incomplete[arc], self.finish(side, arc, end))
        self.complete[head * (self.n + 1) + end] = best

    cdef void push(self, int arc, int end) noexcept nogil:
        if dependent_of(arc) != end:
            self.stack[self.depth] = Half(arc, end)
            self.depth += 1

    cdef void trace(self, Half half, int* chosen) noexcept nogil:
        """Find a half's children again, from the outside in, and leave their halves to do."""
        cdef int k, head = dependent_of(half.arc), slot = slot_of(half.arc), arc = NO_ARC
        cdef const Side* side = &self.sides[2 * head + (half.end > head)]
        cdef float score, best = -INFINITY
        for k in range(side.count):
            if is_within(dependent_of(side.arcs[k]), head, half.end):
                score = self.incomplete[side.arcs[k]].scores[slot]
                score += self.finish(side, side.arcs[k], half.end)
                if score > best:
                    arc, best = side.arcs[k], score
        self.push(arc, half.end)
        while arc != NO_ARC:
            chosen[dependent_of(arc)] = arc
            arc = self.trace_inward(side, arc, slot)

    cdef int trace_inward(self, const Side* side, int arc, int slot) noexcept nogil:
        """Return the arc of the next sibling toward the head, if there is one."""
        cdef Split split, best = self.join(side, 0, arc)
        cdef int inner, sibling = NO_ARC
        for inner in range(self.count_inner(arc)):
            split = self.join(side, inner + 1, arc)
            split.score += self.incomplete[side.arcs[inner]].scores[slot]
            if split.score > best.score:
                sibling, best = side.arcs[inner], split
        self.push(arc, best.end)
        if sibling != NO_ARC:
            self.push(sibling, best.end - 1 if sibling < arc else best.end + 1)
        return sibling
