"""Features that join attributes of nearby pieces of text, each known by a 64-bit key."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from slpy._ext.base.key_table cimport KeyTable, fetch_key, find_key
from slpy._ext.base.system cimport mix

import numpy as np


@cython.final
cdef class KeyIndex:
    """The place of each key among those given."""

    cdef KeyTable table

    def __init__(self, const uint64_t[::1] keys):
        cdef Py_ssize_t k
        self.table = KeyTable()
        self.table.make_room(keys.shape[0])
        for k in range(keys.shape[0]):
            self.table.add(mix(keys[k]) | 1, k)

    def find(self, const uint64_t[::1] keys):
        """-1 for a key that is not there."""
        found = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] places = found
        cdef Py_ssize_t k
        with nogil:
            for k in range(keys.shape[0]):
                if k + 16 < keys.shape[0]:
                    fetch_key(self.table, mix(keys[k + 16]) | 1)
                places[k] = find_key(self.table, mix(keys[k]) | 1)
        return found


def conjoin(
    const uint32_t[:, ::1] attributes,
    const int64_t[::1] passages,
    const int64_t[::1] places,
    const uint32_t[:, ::1] own,
    const int32_t[:, ::1] slots,
    const int64_t[::1] templates,
):
    """The keys, [case, template], of cases that each stand at the piece `places[case]`.

    `attributes` is [piece, attribute] and `own` is [case, further attribute]. Template t joins the
    slots from `templates[t]`, each an attribute and a distance. None sees into another passage.
    """
    found = np.empty((places.shape[0], templates.shape[0] - 1), np.uint64)
    cdef uint64_t[:, ::1] keys = found
    cdef Py_ssize_t case, template, slot, piece, attribute, width = attributes.shape[1]
    cdef uint64_t key, value
    with nogil:
        for case in range(places.shape[0]):
            for template in range(keys.shape[1]):
                key = template + 1
                for slot in range(templates[template], templates[template + 1]):
                    attribute, piece = slots[slot, 0], places[case] + slots[slot, 1]
                    if attribute >= width:
                        value = own[case, attribute - width]
                    elif (
                        0 <= piece < passages.shape[0]
                        and passages[piece] == passages[places[case]]
                    ):
                        value = attributes[piece, attribute]
                    else:
                        value = 1ULL << 32
                    key = mix(key) + value
                keys[case, template] = key
    return found
