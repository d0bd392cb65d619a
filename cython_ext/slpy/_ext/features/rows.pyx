"""The loops that lay weights out in rows, for slpy/features/layout.py."""

from libc.stdint cimport int32_t, int64_t, uint16_t

from slpy._ext.base.vector cimport padded
from slpy._ext.features.emission cimport LAST_CELL

import numpy as np


def row_width(Py_ssize_t n_labels):
    return padded(n_labels)


def count_features(const int32_t[::1] features, Py_ssize_t n_features):
    counts = np.zeros(n_features + 1, np.int64)
    cdef int64_t[::1] view = counts
    cdef Py_ssize_t k
    with nogil:
        for k in range(features.shape[0]):
            view[features[k] + 1] += 1
    return counts[1:]


def labels_seen(
    const int64_t[::1] offsets,
    const int32_t[::1] features,
    const int32_t[::1] gold,
    const int64_t[::1] counts,
    Py_ssize_t rare_below,
    const int64_t[::1] old_offsets,
    const uint16_t[::1] old_labels,
    Py_ssize_t n_labels,
):
    """The distinct labels of each rare feature, in the data or in old rows: offsets, labels."""
    cdef Py_ssize_t n_features = counts.shape[0], feature, item, k, size = 0, start = 0
    # Where a feature's next label goes, or -1 if it is not rare.
    cdef int64_t[::1] ends = np.full(n_features + 1, -1, np.int64)
    for feature in range(n_features):
        if counts[feature] < rare_below:
            ends[feature + 1] = size
            size += counts[feature] + old_offsets[feature + 1] - old_offsets[feature]
    result, result_offsets = np.empty(size, np.uint16), np.zeros(n_features + 1, np.int64)
    cdef uint16_t[::1] labels = result
    cdef int64_t[::1] kept = result_offsets
    cdef int64_t[::1] last_seen_with = np.full(n_labels, -1, np.int64)
    cdef int64_t* end
    with nogil:
        for item in range(gold.shape[0]):
            for k in range(offsets[item], offsets[item + 1]):
                end = &ends[features[k] + 1]
                if end[0] >= 0:
                    labels[end[0]] = gold[item]
                    end[0] += 1
        size = 0
        for feature in range(n_features):
            end = &ends[feature + 1]
            if end[0] >= 0:
                for k in range(old_offsets[feature], old_offsets[feature + 1]):
                    labels[end[0]] = old_labels[k]
                    end[0] += 1
                for k in range(start, end[0]):
                    if last_seen_with[labels[k]] != feature:
                        last_seen_with[labels[k]] = feature
                        labels[size] = labels[k]
                        size += 1
                start = end[0]
            kept[feature + 1] = size
    return result_offsets, result[:size]


def parts_seen(
    const int64_t[::1] offsets,
    const uint16_t[::1] tags,
    const unsigned char[::1] is_wanted,
    const int64_t[::1] part_offsets,
    const int32_t[::1] parts,
    const int64_t[::1] old_offsets,
    const uint16_t[::1] old_parts,
    Py_ssize_t n_parts,
):
    """Each feature's old parts and, if it is wanted, those of its tags: offsets, parts."""
    cdef Py_ssize_t feature, k, place, size = 0, most = np.diff(part_offsets).max()
    # Untouched pages cost nothing, so there is no need to count first.
    result = np.empty(tags.shape[0] * most + old_parts.shape[0], np.uint16)
    result_offsets = np.zeros(offsets.shape[0], np.int64)
    cdef uint16_t[::1] found = result
    cdef int64_t[::1] ends = result_offsets
    cdef int64_t[::1] last_seen_with = np.full(n_parts, -1, np.int64)
    with nogil:
        for feature in range(offsets.shape[0] - 1):
            for k in range(old_offsets[feature], old_offsets[feature + 1]):
                found[size], last_seen_with[old_parts[k]] = old_parts[k], feature
                size += 1
            for k in range(offsets[feature], offsets[feature + is_wanted[feature]]):
                for place in range(part_offsets[tags[k]], part_offsets[tags[k] + 1]):
                    if last_seen_with[parts[place]] != feature:
                        found[size], last_seen_with[parts[place]] = parts[place], feature
                        size += 1
            ends[feature + 1] = size
    return result_offsets, result[:size]


def place_rows(
    const int64_t[::1] full,
    const int64_t[::1] offsets,
    const uint16_t[::1] labels,
    Py_ssize_t width,
):
    """Each feature's address, or -1; the first cell's address; and each cell's label.

    `full` lists the features that get full rows, in the order of those.
    """
    cdef Py_ssize_t feature, k, cell = 0, first_cell = full.shape[0] * width
    # One more, at the front, for the unknown feature -1.
    addresses = np.full(offsets.shape[0], -1, np.int32)
    cell_labels = np.empty(labels.shape[0], np.uint16)
    cdef int32_t[::1] address = addresses
    cdef uint16_t[::1] cells = cell_labels
    with nogil:
        for k in range(full.shape[0]):
            address[full[k] + 1] = k * width
        for feature in range(offsets.shape[0] - 1):
            if address[feature + 1] < 0 and offsets[feature] < offsets[feature + 1]:
                address[feature + 1] = first_cell + cell
                for k in range(offsets[feature], offsets[feature + 1]):
                    cells[cell] = labels[k]
                    cell += 1
                cells[cell - 1] |= LAST_CELL
    return addresses, first_cell, cell_labels[:cell]


def fill_rows(
    float[::1] w,
    const int32_t[::1] address_of,
    Py_ssize_t first_cell,
    const uint16_t[::1] cell_labels,
    const int64_t[::1] offsets,
    const uint16_t[::1] labels,
    const float[::1] values,
):
    """Write sparse rows into a layout that has a place for every one of their weights."""
    cdef Py_ssize_t feature, k, address, cell
    with nogil:
        for feature in range(offsets.shape[0] - 1):
            address = address_of[feature + 1]
            for k in range(offsets[feature], offsets[feature + 1]):
                if address < first_cell:
                    w[address + labels[k]] = values[k]
                    continue
                cell = address - first_cell
                while cell_labels[cell] & (LAST_CELL - 1) != labels[k]:
                    cell += 1
                w[first_cell + cell] = values[k]


def read_rows(
    const float[::1] w,
    const int32_t[::1] address_of,
    Py_ssize_t first_cell,
    const uint16_t[::1] cell_labels,
    Py_ssize_t n_labels,
):
    """The weights that are not 0, as sparse rows: offsets, labels, values."""
    # Untouched pages cost nothing, so there is no need to count first.
    results = (
        np.zeros(address_of.shape[0], np.int64),
        np.empty(w.shape[0] + 1, np.uint16),
        np.empty(w.shape[0] + 1, np.float32),
    )
    cdef int64_t[::1] offsets = results[0]
    cdef uint16_t[::1] labels = results[1]
    cdef float[::1] values = results[2]
    cdef Py_ssize_t feature, k, address, size = 0
    with nogil:
        for feature in range(address_of.shape[0] - 1):
            address = address_of[feature + 1]
            if 0 <= address < first_cell:
                for k in range(n_labels):
                    labels[size], values[size] = k, w[address + k]
                    size += w[address + k] != 0
            elif address >= 0:
                for k in range(address - first_cell, cell_labels.shape[0]):
                    labels[size], values[size] = cell_labels[k] & (LAST_CELL - 1), w[first_cell + k]
                    size += w[first_cell + k] != 0
                    if cell_labels[k] >= LAST_CELL:
                        break
            offsets[feature + 1] = size
    return results[0], results[1][:size], results[2][:size]
