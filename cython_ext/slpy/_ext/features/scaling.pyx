"""The loop that scales feature values, for slpy/features/scaling.py."""

from libc.math cimport copysign, fabs, log
from libc.stdint cimport int32_t, int64_t

import numpy as np

# So many units from the centre, a value starts to grow as its logarithm. Saved models rely on it.
cdef double LINEAR_UNITS = 3


cdef inline float scaled(double value, const double* row) noexcept nogil:
    cdef double centre = row[0], unit = row[1], lowest = row[2], highest = row[3]
    cdef double z = (min(max(value, lowest - unit), highest + unit) - centre) / unit
    if fabs(z) <= LINEAR_UNITS:
        return z
    return copysign(LINEAR_UNITS + log(1 + fabs(z) - LINEAR_UNITS), z)


def scale_items(
    const int64_t[::1] offsets,
    const int32_t[::1] features,
    const float[::1] values,
    const int32_t[::1] row_of,
    const double[:, ::1] table,
    const int32_t[::1] dense,
    double bound,
):
    """The scaled items' offsets, features and values.

    Feature f is scaled by `table[row_of[f + 1]]`, or only kept within `bound` if that row is -1.
    The features in `dense` get an entry in every item, since their 0 is scaled too.
    """
    cdef Py_ssize_t n_items = offsets.shape[0] - 1, item, k, size = 0
    # Untouched pages cost nothing, so there is no need to count first.
    room = features.shape[0] + n_items * dense.shape[0]
    results = np.zeros(n_items + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    cdef int64_t[::1] new_offsets = results[0]
    cdef int32_t[::1] new_features = results[1]
    cdef float[::1] new_values = results[2]
    cdef int64_t[::1] last_item = np.full(table.shape[0], -1, np.int64)
    cdef int32_t row
    with nogil:
        for item in range(n_items):
            for k in range(offsets[item], offsets[item + 1]):
                row = row_of[features[k] + 1]
                if row < 0:
                    new_values[size] = min(max(values[k], -bound), bound)
                elif values[k] == 0:
                    continue
                else:
                    new_values[size] = scaled(values[k], &table[row, 0])
                    last_item[row] = item
                new_features[size] = features[k]
                size += 1
            for k in range(dense.shape[0]):
                row = row_of[dense[k] + 1]
                if last_item[row] != item:
                    new_features[size], new_values[size] = dense[k], scaled(0, &table[row, 0])
                    size += 1
            new_offsets[item + 1] = size
    return results[0], results[1][:size], results[2][:size]
