from libc.stdint cimport uint16_t


cdef extern from "potentials.h" nogil:
    const double DEEPEST
    void exponentiate(double* out, size_t width, const float* scores, double top, double scale)
    void mix_rows(
        double* out, size_t width, double base, const double* matrix, const uint16_t* rows,
        const double* shares, size_t count,
    )
    void dot_rows(
        double* out, size_t width, const double* matrix, const uint16_t* rows, const double* row,
        size_t count,
    )
    double multiply_rows(
        double* out, size_t width, const double* row, const double* other, double factor
    )
