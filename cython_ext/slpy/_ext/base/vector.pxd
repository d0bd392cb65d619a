from libc.stdint cimport int32_t, uint16_t


cdef extern from "vector.h" nogil:
    enum: LANES, ROWS_AHEAD
    void sum_rows(float* out, size_t width, const float* w, const int32_t* starts, size_t count)
    void stream_rows(
        float* out, size_t width, const float* w, const int32_t* starts, const float* values,
        size_t count, const float* other, const int32_t* other_starts, size_t other_count,
    )
    void max_rows(
        float* out, size_t width, const float* matrix, const uint16_t* rows, const float* shifts,
        size_t count, bint keep,
    )
    ctypedef struct range_t:
        float low
        float high
    range_t add_row(float* out, size_t width, const float* row, float shift, const float* margins)
    range_t store_sum(float* out, size_t count, const float* row, const float* other)
    float row_max(const float* row, size_t width)
    float lowest_sum(size_t width, const float* row, const float* other)
    size_t places_changed(uint16_t* places, size_t length, const float* row, const float* other)
    size_t places_above(
        uint16_t* places, size_t width, const float* row, const float* other, float floor
    )


cdef extern from "dense.h" nogil:
    void add_rows(
        float* out, size_t width, const float* w, const int32_t* starts, const float* values,
        size_t count,
    )


cdef inline Py_ssize_t padded(Py_ssize_t count) noexcept nogil:
    return (count + LANES - 1) // LANES * LANES
