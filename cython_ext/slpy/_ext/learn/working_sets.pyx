"""The structured SVM's dual, over the outputs cached so far (Chang and Yih 2013).

    primal  1/2 |w|^2 + C sum_i xi_i^2,   xi_i = max(0, max_y g_iy),   g_iy = loss_iy - w.d_iy
    dual    sum a_iy loss_iy - 1/2 |w|^2 - sum_i A_i^2 / 4C,   w = sum a_iy d_iy,   A_i = sum_y a_iy

Under L1 slack the penalty is C xi_i, the dual loses its last term, and A_i <= C. In both cases
primal - dual is a sum of one share for each example, none of them negative:

    L2  C xi^2 + A^2 / 4C - sum_y a_y g_y          L1  C xi - sum_y a_y g_y
"""

cimport cython
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcmp, memcpy, memmove

from slpy._ext.base.difference cimport Term
from slpy._ext.base.system cimport add_atomically, prefetch
from slpy._ext.learn.weight_copy cimport is_shared

cdef enum:
    PAIR_STEPS = 3

# Every other process has to replay a logged step, so one that would gain less than this share of
# the mean is left out. That spares a quarter of the log.
cdef double LEAST_LOGGED_GAIN = 0.3


cdef inline int32_t* payload_of(Entry* entry) noexcept nogil:
    return <int32_t*>(entry + 1)


cdef inline size_t bytes_for(Py_ssize_t size) noexcept nogil:
    return sizeof(Entry) + (size + 1) // 2 * 8


cdef inline Entry* first(WorkingSet* held) noexcept nogil:
    return <Entry*>held.entries if held.used else NULL


cdef inline Entry* after(WorkingSet* held, Entry* entry) noexcept nogil:
    cdef char* following = <char*>entry + bytes_for(entry.size)
    return <Entry*>following if following < held.entries + held.used else NULL


cdef Entry* find(
    WorkingSet* held, const RecordHeader* header, const int32_t* payload
) noexcept nogil:
    cdef Entry* entry = first(held)
    cdef size_t n_bytes = header.size * sizeof(int32_t)
    while entry:
        if entry.size == header.size and entry.loss == header.loss:
            if not n_bytes or not memcmp(payload_of(entry), payload, n_bytes):
                break
        entry = after(held, entry)
    return entry


cdef Entry* prepend(WorkingSet* held, size_t n_bytes) except NULL nogil:
    """The newest output is the most violated, so its step should come first."""
    cdef size_t needed = held.used + n_bytes
    cdef char* grown
    if needed > held.capacity:
        grown = <char*>realloc(held.entries, needed + needed // 2)
        if grown == NULL:
            with gil:
                raise MemoryError
        held.entries, held.capacity = grown, needed + needed // 2
    memmove(held.entries + n_bytes, held.entries, held.used)
    held.used = needed
    return <Entry*>held.entries


cdef void drop_idle(WorkingSet* held) noexcept nogil:
    """Keeping outputs whose alpha is 0 slows the sweeps and saves no pass."""
    cdef size_t at = 0, kept = 0, length
    cdef Entry* entry
    while at < held.used:
        entry = <Entry*>(held.entries + at)
        length = bytes_for(entry.size)
        if entry.alpha > 0:
            if kept < at:
                memmove(held.entries + kept, entry, length)
            kept += length
        at += length
    held.used = kept


@cython.final
cdef class WorkingSets(WeightCopy):
    """Owns the dual variables, and keeps the weights in step with them.

    w: float32 [weight]. costs: float64 [example], each example's C.
    """

    def __init__(self, Problem problem, float[::1] w, const double[::1] costs, bint squared_slack):
        super().__init__(w)
        self.problem, self.squared_slack = problem, squared_slack
        self.sets = <WorkingSet*>calloc(problem.n_examples + 1, sizeof(WorkingSet))
        if self.sets == NULL:
            raise MemoryError
        self.n_sets = problem.n_examples
        for example in range(self.n_sets):
            self.sets[example].C = costs[example]

    def __dealloc__(self):
        for example in range(self.n_sets):
            free(self.sets[example].entries)
        free(self.sets)

    cdef double offer(
        self, const RecordHeader* header, const int32_t* payload, bint fresh
    ) except -1 nogil:
        """Cache an output, and leave w alone. `fresh` says that it was decoded under this w."""
        cdef double slack = 0
        cdef Entry* entry = self._admit(header, payload)
        cdef double paid = self._look(header.example, &slack)
        if fresh:
            self.problem.require_best(header.example, entry.violation if entry else 0, slack)
        return self._gap(header.example, slack, paid)

    cdef double learn(
        self, const RecordHeader* header, const int32_t* payload, bint fresh
    ) except -1 nogil:
        """Cache an output, and improve its example."""
        if self.problem.foreign:
            self.offer(header, payload, fresh)
        else:
            self._admit(header, payload)
        return self.improve(header.example)

    cdef double improve(self, Py_ssize_t example) except -1 nogil:
        """Raise the dual by changing one example's variables."""
        cdef double gap
        if not self.sets[example].used:
            return 0
        gap = self._coordinate_steps(example) if self.squared_slack else self._pair_steps(example)
        drop_idle(&self.sets[example])
        if self.logs_steps:
            self.log.end_visit()
        return gap

    cdef void expect(self, Py_ssize_t example, int stage) noexcept nogil:
        # A visit is a chain of cache misses; each stage fetches what the next one reads.
        cdef WorkingSet* held = &self.sets[example]
        cdef Entry* entry
        cdef size_t at
        if stage == 0:
            prefetch(held)
        elif stage == 1:
            for at in range(0, held.used + 63, 64):
                prefetch(held.entries + at)
            self.problem.expect_example(example)
        else:
            entry = first(held)
            while entry:
                self.problem.expect_record(example, payload_of(entry), entry.size)
                entry = after(held, entry)

    cdef double _violation(self, Py_ssize_t example, Entry* entry) except? -1 nogil:
        """Also leaves the entry's d in self.d."""
        self.d.clear()
        self.problem.subtract(example, payload_of(entry), entry.size, self.d)
        entry.violation = entry.loss - self.d.dot(&self.w[0])
        return entry.violation

    cdef float _squared_norm(self, Entry* entry) except -1 nogil:
        """With the entry's d in self.d. Many outputs are dropped before a step needs this."""
        if entry.squared_norm < 0:
            entry.squared_norm = self.d.squared_norm()
        return entry.squared_norm

    cdef Entry* _admit(self, const RecordHeader* header, const int32_t* payload) except? NULL nogil:
        """The output's entry, which may be new; NULL for the gold output."""
        cdef WorkingSet* held = &self.sets[header.example]
        cdef Entry* entry = find(held, header, payload)
        if not entry and (header.size or header.loss):
            entry = prepend(held, bytes_for(header.size))
            entry[0] = Entry(0, header.loss, 0, header.squared_norm, header.size)
            if header.size:
                memcpy(payload_of(entry), payload, header.size * sizeof(int32_t))
        return entry

    cdef double _look(self, Py_ssize_t example, double* slack) except? -1 nogil:
        """Refresh every violation, raise `slack` to the largest, and return sum a g."""
        cdef WorkingSet* held = &self.sets[example]
        cdef Entry* entry = first(held)
        cdef double paid = 0
        while entry:
            paid += entry.alpha * self._violation(example, entry)
            slack[0] = max(slack[0], entry.violation)
            entry = after(held, entry)
        return paid

    cdef double _gap(self, Py_ssize_t example, double slack, double paid) noexcept nogil:
        cdef double C = self.sets[example].C, A = self.sets[example].alpha_sum
        cdef double owed = C * slack * slack + A * A / (4 * C) if self.squared_slack else C * slack
        return owed - paid if owed > paid else 0

    cdef double _coordinate_steps(self, Py_ssize_t example) except -1 nogil:
        """The exact step for each variable in turn: (g - A / 2C) / (|d|^2 + 1 / 2C)."""
        cdef WorkingSet* held = &self.sets[example]
        cdef Entry* entry = first(held)
        cdef double softness = 0.5 / held.C, A = held.alpha_sum
        cdef double highest = -A * softness, spread = 0, gradient, curvature, step
        cdef double forgetting = 1.0 / min(self.n_sets, 1024)
        cdef double least_gain = LEAST_LOGGED_GAIN if self.logs_steps else 0
        while entry:
            gradient = self._violation(example, entry) - held.alpha_sum * softness
            highest = max(highest, gradient)
            spread += entry.alpha * gradient
            if gradient > 0 or entry.alpha > 0:
                curvature = self.damping * self._squared_norm(entry) + softness
                step = max(-entry.alpha, gradient / curvature)
                self.mean_gain += (step * gradient - self.mean_gain) * forgetting
                if step * gradient >= least_gain * self.mean_gain or step == -entry.alpha:
                    self._move_weights(step)
                    entry.alpha += step
                    held.alpha_sum += step
            entry = after(held, entry)
        # The share of the gap, rewritten in gradients, which suffer less from w having moved.
        return max(0, held.C * highest * highest + A * highest - spread)

    cdef double _pair_steps(self, Py_ssize_t example) except -1 nogil:
        cdef double slack = 0
        cdef double paid = self._look(example, &slack)
        cdef double gap = self._gap(example, slack, paid)
        cdef int steps = 1
        while self._pair_step(example) and steps < PAIR_STEPS:
            self._look(example, &slack)
            steps += 1
        return gap

    cdef int _pair_step(self, Py_ssize_t example) except -1 nogil:
        """Move weight from the least violated output to the most; say whether to go on.

        NULL stands for the gold output, whose d is 0 and whose alpha is C - A.
        """
        cdef WorkingSet* held = &self.sets[example]
        cdef Entry* entry = first(held)
        cdef Entry* gainer = NULL
        cdef Entry* loser = NULL
        cdef double spare = held.C - held.alpha_sum, highest = 0
        cdef double lowest = 0 if spare > 1e-12 * held.C else 1e300
        cdef Py_ssize_t k, n_entries = 0
        while entry:
            if entry.violation > highest:
                gainer, highest = entry, entry.violation
            if entry.alpha > 0 and entry.violation < lowest:
                loser, lowest = entry, entry.violation
            n_entries += 1
            entry = after(held, entry)
        if highest <= lowest:
            return False

        self.d.clear()
        if loser:
            self.problem.subtract(example, payload_of(loser), loser.size, self.d)
            self.d.flatten()
            for k in range(self.d.size):
                self.d.terms[k].value = -self.d.terms[k].value
        if gainer:
            self.problem.subtract(example, payload_of(gainer), gainer.size, self.d)
        cdef double step = loser.alpha if loser else spare, curvature
        if gainer and loser:
            curvature = self.d.squared_norm()
        else:
            curvature = self._squared_norm(gainer if gainer else loser)
        curvature *= self.damping
        if step * curvature > highest - lowest:  # with d = 0, all of it moves
            step = (highest - lowest) / curvature

        self._move_weights(step)
        if gainer:
            gainer.alpha += step
            held.alpha_sum += step
        if loser:
            loser.alpha -= step
            held.alpha_sum -= step
        return n_entries > 1

    def dual_without_regulariser(self):
        cdef double total = 0
        cdef WorkingSet* held
        cdef Entry* entry
        for example in range(self.n_sets):
            held = &self.sets[example]
            entry = first(held)
            if entry and self.squared_slack:
                total -= held.alpha_sum * held.alpha_sum / (4 * held.C)
            while entry:
                total += entry.alpha * entry.loss
                entry = after(held, entry)
        return total

    def add_support(self, double[::1] total, const int32_t[::1] examples):
        """Add sum a d over these examples, free of the rounding that float32 steps pile up."""
        cdef Entry* entry
        cdef Py_ssize_t k, position
        with nogil:
            for position in range(examples.shape[0]):
                entry = first(&self.sets[examples[position]])
                while entry:
                    self._list_support(examples[position], entry)
                    for k in range(self.d.size):
                        total[self.d.terms[k].index] += entry.alpha * self.d.terms[k].value
                    entry = after(&self.sets[examples[position]], entry)

    def add_shared_support(self, float[::1] total):
        """Add sum a d in the shared range, while other processes do the same."""
        cdef Entry* entry
        cdef Term term
        cdef Py_ssize_t k, example
        with nogil:
            for example in range(self.n_sets):
                entry = first(&self.sets[example])
                while entry:
                    self._list_support(example, entry)
                    for k in range(self.d.size):  # an atomic addition waits for its line alone
                        prefetch(&total[self.d.terms[k].index])
                    for k in range(self.d.size):
                        term = self.d.terms[k]
                        if is_shared(self, term.index):
                            add_atomically(&total[term.index], entry.alpha * term.value)
                    entry = after(&self.sets[example], entry)

    cdef int _list_support(self, Py_ssize_t example, Entry* entry) except -1 nogil:
        """Leave the entry's d in self.d as terms, or nothing if its alpha is 0."""
        self.d.clear()
        if entry.alpha > 0:
            self.problem.subtract(example, payload_of(entry), entry.size, self.d)
        return self.d.flatten()

    def forget(self, Py_ssize_t example):
        """Drop an example's outputs. The caller rebuilds w."""
        self.sets[example].used, self.sets[example].alpha_sum = 0, 0

    def dump(self, Py_ssize_t example):
        """An example's outputs and variables, for `load` in another process."""
        cdef WorkingSet* held = &self.sets[example]
        return held.entries[:held.used] if held.used else b"", held.alpha_sum

    def load(self, Py_ssize_t example, bytes entries, double alpha_sum):
        """The caller rebuilds w."""
        cdef WorkingSet* held = &self.sets[example]
        self.forget(example)
        if entries:
            memcpy(prepend(held, len(entries)), <char*>entries, len(entries))
        held.alpha_sum = alpha_sum
