"""The best labels for a chain in which each position has only a few candidates.

Its time does not grow with the number of labels, as it reads only the transitions that it needs.
"""

cimport cython
from libc.math cimport INFINITY

import numpy as np


@cython.final
cdef class CandidateViterbi:
    """Finds the best path through [position, candidate] scores; the .pxd has the arguments."""

    def __init__(self, places, rows, cells):
        self.places, self.rows, self.cells, self.memory = places, rows, cells, Buffer()

    cdef int32_t place(
        self, Py_ssize_t previous, Py_ssize_t label, Py_ssize_t view
    ) noexcept nogil:
        return self.places[self.rows[previous, view] + self.cells[label, view]]

    cdef float step(
        self, Py_ssize_t previous, Py_ssize_t label, const float* transitions
    ) noexcept nogil:
        cdef const int32_t* places = &self.places[0]
        cdef Py_ssize_t view
        cdef float total = 0
        for view in range(self.rows.shape[1]):
            total += transitions[places[self.rows[previous, view] + self.cells[label, view]]]
        return total

    cdef Column* lattice(self, Py_ssize_t length) except NULL nogil:
        self.columns = <Column*>self.memory.reserve(length * (sizeof(Column) + sizeof(int32_t)))
        self.path, self.length = <int32_t*>(self.columns + length), length
        return self.columns

    cdef void search(self, const Candidates* candidates, const float* transitions) noexcept nogil:
        cdef Column* columns = self.columns
        cdef Py_ssize_t start = self.rows.shape[0] - 1
        cdef Py_ssize_t position, k, other, before, label, last = self.length - 1
        cdef float best, reached
        for k in range(candidates[0].count):
            columns[0].scores[k] += self.step(start, candidates[0].labels[k], transitions)
        for position in range(last):
            if candidates[position].count == candidates[position + 1].count == 1:
                columns[position + 1].before[0] = 0  # every path takes this step
                continue
            for k in range(candidates[position + 1].count):
                label, best, before = candidates[position + 1].labels[k], -INFINITY, 0
                for other in range(candidates[position].count):
                    reached = self.step(candidates[position].labels[other], label, transitions)
                    # Less one of the position's scores, which keeps float32 precise.
                    reached += columns[position].scores[other] - columns[position].scores[0]
                    before = other if reached > best else before
                    best = max(best, reached)
                columns[position + 1].scores[k] += best
                columns[position + 1].before[k] = before
        k = 0
        for other in range(candidates[last].count):
            k = other if columns[last].scores[other] > columns[last].scores[k] else k
        for position in range(last, 0, -1):
            self.path[position], k = candidates[position].labels[k], columns[position].before[k]
        self.path[0] = candidates[0].labels[k]


cdef void add_best(
    Candidates* candidates, const float* scores, const uint16_t* found, Py_ssize_t n_found
) noexcept nogil:
    cdef uint16_t* labels = candidates.labels
    cdef Py_ssize_t k, place, n_given = candidates.count, count = n_given
    cdef uint16_t label
    cdef bint is_given
    for k in range(n_found):
        label, is_given = found[k], False
        if count == MOST_CANDIDATES and scores[label] <= scores[labels[count - 1]]:
            continue
        for place in range(n_given):
            is_given |= labels[place] == label
        if is_given or n_given == MOST_CANDIDATES:
            continue
        count += count < MOST_CANDIDATES
        place = count - 1
        while place > n_given and scores[labels[place - 1]] < scores[label]:
            labels[place] = labels[place - 1]
            place -= 1
        labels[place] = label
    candidates.count = count


def transition_tables(views, n_labels):
    """The arguments of a CandidateViterbi whose scores are the views' listed ones, and then a 0.

    A view is each label's class, and the transitions between classes as a Viterbi lists them.
    """
    n_listed = sum([len(listed) for _, _, listed in views])
    sizes = [len(offsets) - 2 for _, offsets, _ in views]
    places = np.full(sum([(size + 1) * size for size in sizes]), n_listed, np.int32)
    rows = np.zeros((n_labels + 1, len(views)), np.int32)
    cells = np.zeros((n_labels, len(views)), np.int32)
    first_cell = first_place = 0
    for view, ((classes, offsets, listed), size) in enumerate(zip(views, sizes)):
        starts = first_cell + size * np.arange(size + 1)
        places[np.repeat(starts, np.diff(offsets)) + listed] = first_place + np.arange(len(listed))
        rows[:, view], cells[:, view] = starts[np.append(classes, size)], classes
        first_cell, first_place = first_cell + (size + 1) * size, first_place + len(listed)
    return places, rows, cells
