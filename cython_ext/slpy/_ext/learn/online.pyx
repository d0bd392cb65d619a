"""One pass of the averaged perceptron, and one of stochastic gradient descent.

Neither touches more weights in a step than the step's d has. Beside the weights they keep `lag`,
the sum of each change times the time at which it came; weights - lag / time is then the average.
"""

cimport cython
from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.base.system cimport Heartbeat
from slpy._ext.problems.problem cimport Problem


@cython.final
cdef class OnlineLearner:
    """Steps on each example's decoded output, and keeps what the weights' average needs.

    w, lag: float32 [weight]. example_weights: float64 [example].
    """

    cdef Problem problem
    cdef float[::1] w, lag
    cdef const double[::1] example_weights
    cdef Heartbeat heartbeat
    cdef Record record
    cdef Difference d
    cdef public double time

    def __init__(self, Problem problem, w, lag, example_weights, Heartbeat heartbeat):
        self.problem, self.w, self.lag = problem, w, lag
        self.example_weights, self.heartbeat = example_weights, heartbeat
        self.record, self.d = Record(), Difference()

    cdef double _violation(self, int32_t example, double scale) except? -1 nogil:
        """Decode under w / scale, leave d in self.d, and return by how much gold was beaten."""
        self.heartbeat.beat()
        self.record.size, self.record.loss = 0, 0
        self.d.clear()
        self.problem.decode(example, self.w, scale, self.record)
        self.problem.subtract(example, self.record.payload, self.record.size, self.d)
        cdef double margin = self.record.loss if self.problem.decodes_with_loss else 0
        cdef double violation = margin - self.d.dot(&self.w[0]) / scale
        self.problem.require_best(example, violation, 0)
        return violation

    cdef void _add(self, double step) noexcept nogil:
        self.d.add_to(&self.w[0], step)
        self.d.add_to(&self.lag[0], step * self.time)

    def perceptron_pass(self, const int32_t[::1] order, double rate):
        """Time advances by 1 over the pass."""
        cdef Py_ssize_t k
        cdef double start = self.time, violation
        with nogil:
            for k in range(order.shape[0]):
                violation = self._violation(order[k], 1)
                # An approximate decoder can miss, and then gold is already ahead.
                if self.record.loss > 0 and (violation >= 0 or self.problem.exact):
                    self._add(rate * self.example_weights[order[k]])
                self.time = start + (k + 1.0) / order.shape[0]

    def sgd_pass(
        self,
        const int32_t[::1] order,
        double t,
        double tick,
        double C_times_n,
        bint squared_slack,
        double[::1] alpha_sums,
    ):
        """Pegasos steps on `w` = t * weights, in which shrinking by 1 - 1/t is free.

        t grows by `tick` a step, and time by 1. A step of a d stands for a dual variable of a t:
        those go into `alpha_sums`. Returns sum a t loss, and the weighted penalties seen.
        """
        cdef Py_ssize_t k
        cdef double violation, weight, limit, step, squared_norm, gained = 0, penalties = 0
        with nogil:
            for k in range(order.shape[0]):
                t += tick
                violation = self._violation(order[k], t)
                if violation > 0:
                    weight = self.example_weights[order[k]]
                    limit = C_times_n * weight / t
                    squared_norm = self.d.squared_norm()
                    if squared_slack:
                        step = violation / (squared_norm + 0.5 / limit)
                    else:
                        step = violation / max(squared_norm, violation / limit)
                    self._add(step * t)
                    alpha_sums[order[k]] += step * t
                    gained += step * t * self.record.loss
                    penalties += weight * violation * (violation if squared_slack else 1)
                self.time += 1
        return gained, penalties
