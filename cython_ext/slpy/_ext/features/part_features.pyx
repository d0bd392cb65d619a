"""The features of arcs, siblings, grandparents and crossings, for scoring and for updates alike.

A feature's index is its template's hash, with a small code for direction and distance mixed into
the low bits. So a template's several codes share a cache line, and cost one miss between them.

An arc may also have a vote, which is another model's score for it: one feature with a real value.

Model files depend on these codes, so they must never change.
"""

cimport cython
from libc.stdlib cimport abs

from slpy._ext.base.difference cimport Term
from slpy._ext.base.system cimport prefetch
from slpy._ext.features.tree_templates cimport CLASSES, distance_class, family_of, hash_of


cdef extern from "bits.h" nogil:
    int lowest_bit(uint32_t bits)
    uint32_t scalar(uint32_t index)


cdef enum:
    ARC, BETWEEN, SIBLINGS, GAP, GRANDPARENT, CROSSING

cdef enum:
    # How many arcs ahead weights are fetched. Waiting for them is most of what a parser does.
    LEAD = 4
    # A power of two above LEAD.
    RING = 8
    WEIGHTS_PER_LINE = 16
    # The vote's weight shares its place with whatever hashes there, as any feature does.
    VOTE = 0

TREE_FAMILIES = ("arc", "between", "siblings", "gap", "grandparent", "crossing")


cdef inline void set_arc_codes(uint32_t* codes, int head, int dependent) noexcept nogil:
    codes[0] = 8 * (dependent > head)
    codes[1] = codes[0] + distance_class(abs(head - dependent))


cdef inline uint32_t first_between_code(int head, int dependent) noexcept nogil:
    return 2 * CLASSES * (dependent > head)


@cython.final
cdef class PartFeatures(PartScorer):
    def __init__(self, TemplateHasher hasher not None):
        self.hasher, self.mask, self.place_memory = hasher, hasher.table_size - 1, Buffer()
        self.places = <uint32_t*>self.place_memory.reserve(
            RING * hasher.n_templates * sizeof(uint32_t)
        )

    cdef int collect(self, float value) except -1 nogil:
        self.w, self.value = NULL, value
        self.d.room_for(CLASSES * self.hasher.n_templates + 1)
        return 0

    cdef void score_heads(self, int dependent, int first, int last, float* scores) noexcept nogil:
        """As `arc` scores them, but with the work shared between neighbours."""
        cdef int head, ahead, width = self.hasher.n_templates
        cdef Span span
        for ahead in range(first, last + LEAD + 1):
            head = ahead - LEAD
            if ahead <= last and ahead != dependent:
                self.fetch_arc(ahead, dependent, self.places + (ahead & (RING - 1)) * width)
            if head >= first and head != dependent:
                scores[head] = self.sum_arc(
                    head, dependent, self.places + (head & (RING - 1)) * width
                )
        scores[dependent], span = 0, Span(0, 0)
        for head in range(dependent - 2, first - 1, -1):
            self.widen(&span, head + 1)
            scores[head] += self.between(head, dependent, span)
        span = Span(0, 0)
        for head in range(dependent + 2, last + 1):
            self.widen(&span, head - 1)
            scores[head] += self.between(head, dependent, span)

    cdef inline void fetch_arc(self, int head, int dependent, uint32_t* places) noexcept nogil:
        cdef Family family = family_of(self.hasher, ARC, head, dependent, 0)
        cdef uint32_t mask = self.mask
        cdef int template
        for template in range(family.count):
            places[template] = hash_of(&family, template) & mask
        for template in range(family.count):
            prefetch(self.w + places[template])
        # Few tag sets have more classes than two lines hold.
        family = family_of(self.hasher, BETWEEN, head, dependent, 0)
        self.fetch(family, first_between_code(head, dependent))
        self.fetch(family, first_between_code(head, dependent) + WEIGHTS_PER_LINE)

    cdef inline float sum_arc(self, int head, int dependent, const uint32_t* places) noexcept nogil:
        cdef const float* w = self.w
        cdef uint32_t[2] codes
        cdef uint32_t index
        cdef float total = self.vote(head, dependent)
        cdef int template
        set_arc_codes(codes, head, dependent)
        for template in range(self.hasher.family_starts[ARC + 1]):
            index = scalar(places[template])
            total += w[index ^ codes[0]] + w[index ^ codes[1]]
        return total

    cdef inline void fetch(self, Family family, uint32_t code) noexcept nogil:
        cdef int template
        for template in range(family.count):
            prefetch(self.w + ((hash_of(&family, template) & self.mask) ^ code))

    cdef inline float visit(self, Family family, const uint32_t* codes, int n_codes) noexcept nogil:
        cdef const float* w = self.w
        cdef uint32_t index, mask = self.mask
        cdef float total = 0, part
        cdef int template, k
        if w == NULL:
            self.add_terms(family, codes, n_codes)
            return 0
        if self.is_prefetching:
            self.fetch(family, codes[0])
            return 0
        for template in range(family.count):
            index = scalar(hash_of(&family, template) & mask)
            part = w[index ^ codes[0]]
            for k in range(1, n_codes):
                part += w[index ^ scalar(codes[k])]
            total += part
        return total

    cdef void add_terms(self, Family family, const uint32_t* codes, int n_codes) noexcept nogil:
        cdef Term* terms = self.d.terms + self.d.size
        cdef uint32_t code, mask = self.mask
        cdef float value = self.value
        cdef int template, k
        for k in range(n_codes):
            code = codes[k]
            for template in range(family.count):
                terms[template] = Term((hash_of(&family, template) & mask) ^ code, value)
            terms += family.count
        self.d.size += n_codes * family.count

    cdef float arc(self, int head, int dependent) noexcept nogil:
        cdef uint32_t[2] codes
        cdef Span span = Span(0, 0)
        cdef int word
        set_arc_codes(codes, head, dependent)
        cdef float score = self.visit(family_of(self.hasher, ARC, head, dependent, 0), codes, 2)
        if self.is_prefetching:
            codes[0] = first_between_code(head, dependent)
            return self.visit(family_of(self.hasher, BETWEEN, head, dependent, 0), codes, 1)
        score += self.vote(head, dependent)
        for word in range(min(head, dependent) + 1, max(head, dependent)):
            self.widen(&span, word)
        return score + self.between(head, dependent, span) if span.occurring else score

    cdef inline float vote(self, int head, int dependent) noexcept nogil:
        if self.hasher.own_votes == NULL:
            return 0
        cdef float vote = self.hasher.own_votes[(dependent - 1) * (self.hasher.n + 1) + head]
        if self.w != NULL:
            return self.w[VOTE] * vote
        self.d.terms[self.d.size] = Term(VOTE, self.value * vote)
        self.d.size += 1
        return 0

    cdef inline void widen(self, Span* span, int word) noexcept nogil:
        cdef uint32_t bit = <uint32_t>1 << self.hasher.classes[self.hasher.start + word - 1]
        span.recurring |= span.occurring & bit
        span.occurring |= bit

    cdef inline float between(self, int head, int dependent, Span span) noexcept nogil:
        """A code for each class in a span that is not empty: whether it is there once, or more."""
        cdef uint32_t[CLASSES] codes
        cdef uint32_t first = first_between_code(head, dependent)
        cdef int k, n_codes = 0
        while span.occurring:
            k = lowest_bit(span.occurring)
            codes[n_codes] = first + 2 * k + (span.recurring >> k & 1)
            n_codes += 1
            span.occurring &= span.occurring - 1
        return self.visit(family_of(self.hasher, BETWEEN, head, dependent, 0), codes, n_codes)

    cdef float grandparent(self, int grandparent, int head, int dependent) noexcept nogil:
        cdef uint32_t order = (
            4 * (head > grandparent) + 2 * (dependent > head) + (dependent > grandparent)
        )
        return self.visit(
            family_of(self.hasher, GRANDPARENT, head, dependent, grandparent), &order, 1
        )

    cdef float siblings(self, int head, bint rightward, int inner, int outer) noexcept nogil:
        cdef uint32_t direction = rightward
        cdef float score = self.visit(
            family_of(self.hasher, SIBLINGS, head, outer, inner), &direction, 1
        )
        if max(inner, outer) > self.hasher.n:
            return score
        cdef uint32_t gap = 8 * direction + distance_class(abs(outer - inner))
        return score + self.visit(family_of(self.hasher, GAP, head, outer, inner), &gap, 1)

    cdef float crossing(self, int head, int dependent, bint escapes) noexcept nogil:
        cdef uint32_t code = 2 * escapes + (dependent > head)
        return self.visit(family_of(self.hasher, CROSSING, head, dependent, 0), &code, 1)
