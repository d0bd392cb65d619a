cdef inline double tail_floor(
    const double* probabilities, Py_ssize_t count, double floor
) noexcept nogil:
    """The floor, lowered until those under it have little probability in all.

    Among hundreds of labels most of it could lie just under, where training would not see it.
    """
    cdef double tail, most = 4 * floor
    cdef Py_ssize_t k
    while True:
        tail = 0
        for k in range(count):
            tail += probabilities[k] if probabilities[k] < floor else 0
        if not tail > most:
            return floor
        floor /= 2
