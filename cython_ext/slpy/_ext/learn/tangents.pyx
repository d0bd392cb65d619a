"""Dual coordinate ascent for the log loss, one example at a time (Le Priol et al. 2018).

    minimise 1/2 |w|^2 + sum of C_i L_i(w),     L_i(w) = log sum over y of exp(-w.d_i(y))

Any distribution q over an example's outputs gives a plane below its loss: L(w) >= H(q) - w.E[d],
where H is the entropy. The plane touches L if q is the model's own distribution. Each example keeps
one plane. With g the sum of C_i E[d_i], the dual is the sum of C_i H_i less |g|^2 / 2.

A step mixes the kept plane with the one that touches at w. A mix of planes is below the loss too,
so the best share has a closed form, and no entropy of a mixture is ever needed. A plane is kept as
the probabilities of its likely parts, which are far fewer than the weights that they reach.

At a large C those shares are tiny, and the planes take hundreds of passes to settle. So each pass
solves an easier problem, which also ties w to the weights that the last pass left (the proximal
point method). Then w is centre + pull * (g - centre), and steps are as if C were pull times C.
"""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy, memset

from slpy._ext.base.buffer cimport Buffer, Record
from slpy._ext.base.difference cimport Term
from slpy._ext.base.system cimport Heartbeat
from slpy._ext.learn.rounds cimport Rounds
from slpy._ext.learn.weight_copy cimport WeightCopy
from slpy._ext.problems.problem cimport Problem


# Its terms are as in the record of `Problem.infer`, but no index repeats.
cdef struct Plane:
    Term* terms
    Py_ssize_t size
    double entropy


# One index's value in the kept plane, and how much higher it is in the new one.
cdef struct Change:
    int32_t index
    float kept
    float rise


@cython.final
cdef class Tangents(WeightCopy):
    """Each example's plane. costs: float64 [example], its C."""

    # None unless other processes learn too.
    cdef public Rounds rounds
    cdef Problem problem
    cdef Heartbeat heartbeat
    cdef const double[::1] costs
    cdef Plane* planes
    cdef Py_ssize_t n_planes
    cdef double pull
    # Sums over the last pass: of the examples' gaps, and of each gap times its step's share.
    cdef double gaps, shares
    cdef Record record
    cdef Change* changes
    cdef Py_ssize_t n_changes
    cdef Buffer change_memory, table

    def __init__(self, Problem problem, w, costs, Heartbeat heartbeat):
        super().__init__(w)
        self.problem, self.costs, self.heartbeat = problem, costs, heartbeat
        self.record, self.change_memory, self.table = Record(), Buffer(), Buffer()
        self.planes = <Plane*>calloc(problem.n_examples + 1, sizeof(Plane))
        if self.planes == NULL:
            raise MemoryError
        self.n_planes = problem.n_examples

    def __dealloc__(self):
        for example in range(self.n_planes):
            free(self.planes[example].terms)
        free(self.planes)

    def learn(self, const int32_t[::1] order, double pull, double leeway):
        """Step on these examples in turn. `leeway` is that of `Problem.infer`.

        Returns the sum of their gaps before their steps, and of each gap times its step's share.
        """
        cdef Py_ssize_t k
        self.pull, self.gaps, self.shares = pull, 0, 0
        with nogil:
            if self.rounds is not None:
                self.rounds.begin(order.shape[0])
            for k in range(order.shape[0]):
                self.heartbeat.beat()
                if k + 1 < order.shape[0]:
                    self.problem.expect_example(order[k + 1])
                self._improve(order[k], leeway)
                if self.rounds is not None:
                    self.log.end_visit()
                    self.rounds.count_visit()
            if self.rounds is not None:
                self.rounds.end()
        return self.gaps, self.shares

    cdef int _improve(self, Py_ssize_t example, double leeway) except -1 nogil:
        cdef Plane* plane = self.planes + example
        cdef double C = self.costs[example]
        cdef Py_ssize_t k
        self.record.size = 0
        self.problem.infer(example, self.w, leeway, self.record)
        self._compare(plane)
        self.d.clear()
        for k in range(self.n_changes):
            self._add_term(example, self.changes[k].index, self.changes[k].rise)
        cdef double rise = self.record.loss - plane.entropy
        cdef double gap = rise - self.d.dot(&self.w[0])
        if not gap > 0:
            return 0
        cdef double share = gap / max(gap, self.damping * self.pull * C * self.d.squared_norm())
        self._mix(plane, share)
        plane.entropy += share * rise
        self._move_weights(share * self.pull * C)
        self.gaps += C * gap
        self.shares += C * gap * share
        return 0

    cdef int _compare(self, const Plane* plane) except -1 nogil:
        """List the changes from the plane to the record."""
        cdef const Term* found = <const Term*>self.record.payload
        cdef Py_ssize_t k, n_found = self.record.size // 2, size = 0, total = plane.size + n_found
        cdef int bits = 4
        while (<Py_ssize_t>1 << bits) < 4 * total:
            bits += 1
        cdef size_t slot, mask = (<size_t>1 << bits) - 1
        # An open hash table of places among the changes, counted from 1.
        cdef int32_t* table = <int32_t*>self.table.reserve(sizeof(int32_t) << bits)
        cdef Change* changes = <Change*>self.change_memory.reserve(total * sizeof(Change))
        cdef Term term
        memset(table, 0, sizeof(int32_t) << bits)
        for k in range(total):
            term = plane.terms[k] if k < plane.size else found[k - plane.size]
            slot = (<uint32_t>term.index * 0x9E3779B1U) >> (32 - bits)
            while table[slot] and changes[table[slot] - 1].index != term.index:
                slot = (slot + 1) & mask
            if table[slot]:
                changes[table[slot] - 1].rise += term.value
                continue
            if k < plane.size:
                changes[size] = Change(term.index, term.value, -term.value)
            else:
                changes[size] = Change(term.index, 0, term.value)
            size += 1
            table[slot] = size
        self.changes, self.n_changes = changes, size
        return 0

    cdef inline int _add_term(self, Py_ssize_t example, int32_t index, float value) except -1 nogil:
        cdef Py_ssize_t k, first = self.d.size
        if index < 0:
            self.d.room_for(1)[0] = Term(~index, value)
            self.d.size += 1
            return 0
        self.problem.subtract_part(example, index, self.d)
        self.d.flatten()
        cdef Term* terms = self.d.terms
        for k in range(first, self.d.size):
            terms[k].value *= value
        return 0

    cdef int _mix(self, Plane* plane, float share) except -1 nogil:
        cdef Py_ssize_t k
        cdef Change change
        if self.n_changes > plane.size:
            make_room(plane, self.n_changes)
        plane.size = 0
        for k in range(self.n_changes):
            change = self.changes[k]
            plane.terms[plane.size] = Term(change.index, change.kept + share * change.rise)
            plane.size += plane.terms[plane.size].value != 0
        return 0

    def dual_without_regulariser(self):
        cdef double total = 0
        cdef Py_ssize_t example
        for example in range(self.n_planes):
            total += self.costs[example] * self.planes[example].entropy
        return total

    def add_support(self, double[::1] total, const int32_t[::1] examples):
        """Add these examples' shares of g."""
        cdef Py_ssize_t k, example
        cdef const Plane* plane
        for example in examples:
            plane = self.planes + example
            self.d.clear()
            for k in range(plane.size):
                self._add_term(example, plane.terms[k].index, plane.terms[k].value)
            for k in range(self.d.size):
                total[self.d.terms[k].index] += self.costs[example] * self.d.terms[k].value

    def forget(self, Py_ssize_t example):
        """The weights must be summed afresh afterwards."""
        self.load(example, b"", 0)

    def dump(self, Py_ssize_t example):
        cdef const Plane* plane = self.planes + example
        terms = (<char*>plane.terms)[:plane.size * sizeof(Term)] if plane.size else b""
        return terms, plane.entropy

    def load(self, Py_ssize_t example, bytes terms, double entropy):
        cdef Plane* plane = self.planes + example
        make_room(plane, len(terms) // sizeof(Term))
        memcpy(plane.terms, <char*>terms, len(terms))
        plane.size, plane.entropy = len(terms) // sizeof(Term), entropy


cdef int make_room(Plane* plane, Py_ssize_t count) except -1 nogil:
    cdef void* moved = realloc(plane.terms, (count + 1) * sizeof(Term))
    if moved == NULL:
        with gil:
            raise MemoryError
    plane.terms = <Term*>moved
    return 0


def recentre(float[::1] w, float[::1] centre, double pull, double new_pull):
    """Make w the centre, and move it as far towards g as the new pull says."""
    cdef float ratio = new_pull / pull, kept = new_pull, old
    cdef Py_ssize_t k
    for k in range(w.shape[0]):
        old = w[k]
        w[k] += (ratio - kept) * (old - centre[k])
        centre[k] = old


def squares_of_sum(const float[::1] w, const float[::1] centre, double pull):
    """|g|^2 and |g - w|^2."""
    cdef double squares = 0, distance = 0, beyond, factor = 1 / pull - 1
    cdef Py_ssize_t k
    for k in range(w.shape[0]):
        beyond = factor * (w[k] - centre[k])
        squares += (w[k] + beyond) * (w[k] + beyond)
        distance += beyond * beyond
    return squares, distance


def total_log_loss(
    Problem problem, const float[::1] w, const int32_t[::1] examples, const double[::1] costs,
    Heartbeat heartbeat,
):
    """The sum of C_i L_i(w) over these examples."""
    cdef double total = 0
    cdef Py_ssize_t k
    with nogil:
        for k in range(examples.shape[0]):
            heartbeat.beat()
            total += costs[examples[k]] * problem.infer(examples[k], w, 0, None)
    return total
