"""Chu-Liu-Edmonds in O(n^2), in Tarjan's (1977) form for dense graphs.

A path grows backwards along best incoming arcs, and a cycle on it is contracted into a new node.
For a single root, no arc from the root is taken until all words are one node, as if those arcs
cost infinitely much (Gabow and Tarjan 1984).
"""

cimport cython

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.tree_decoder cimport TreeDecoder

cdef enum:
    NO_NODE = -1


cdef struct Entry:
    # The best arc from one word into a node, and the word inside the node at which it ends.
    double score
    int dependent


cdef struct Node:
    Entry* entries
    # The word from which the chosen arc comes, and that arc.
    int head
    Entry chosen
    int n_words
    int parent
    bint is_on_path
    bint is_rooted
    bint is_entered


@cython.final
cdef class ChuLiuEdmonds(TreeDecoder):
    cdef Buffer entry_memory, node_memory, owner_memory
    # The root, the words, and then the contracted cycles.
    cdef Node* nodes
    # The outermost node around each word.
    cdef int* owners
    cdef int n, n_nodes

    def __cinit__(self):
        self.entry_memory, self.node_memory, self.owner_memory = Buffer(), Buffer(), Buffer()

    cdef int decode(self, const float* scores, int n, int* heads) except -1 nogil:
        cdef int word
        self.start(scores, n)
        for word in range(1, n + 1):
            if not self.nodes[self.owners[word]].is_rooted:
                self.grow_path(word)
        self.expand(heads)
        return 0

    cdef int start(self, const float* scores, int n) except -1 nogil:
        cdef size_t size = n + 1
        cdef Entry* entries = <Entry*>self.entry_memory.reserve(size * size * sizeof(Entry))
        cdef int word, head
        self.nodes = <Node*>self.node_memory.reserve(2 * size * sizeof(Node))
        self.owners = <int*>self.owner_memory.reserve(size * sizeof(int))
        self.n, self.n_nodes = n, 0
        for word in range(n + 1):
            self.owners[word] = self.add_node(entries + word * size, 1)
        for word in range(1, n + 1):
            for head in range(n + 1):
                entries[word * size + head] = Entry(scores[word * size + head], word)
        self.nodes[0].is_rooted = True
        return 0

    cdef int add_node(self, Entry* entries, int n_words) noexcept nogil:
        self.nodes[self.n_nodes] = Node(
            entries, 0, Entry(0, 0), n_words, NO_NODE, False, False, False
        )
        self.n_nodes += 1
        return self.n_nodes - 1

    cdef inline int source(self, int node) noexcept nogil:
        return self.owners[self.nodes[node].head]

    cdef void grow_path(self, int word) noexcept nogil:
        cdef int node = word
        while not self.nodes[node].is_rooted:
            if self.nodes[node].is_on_path:
                node = self.contract(node)
            self.nodes[node].is_on_path = True
            self.choose_arc(node)
            node = self.source(node)
        node = self.owners[word]
        while not self.nodes[node].is_rooted:
            self.nodes[node].is_rooted = True
            node = self.source(node)

    cdef void choose_arc(self, int index) noexcept nogil:
        cdef Node* node = &self.nodes[index]
        cdef int head, best = 0
        if self.single_root and node.n_words < self.n:
            best = 1
            while self.owners[best] == index:
                best += 1
        cdef double top = node.entries[best].score
        for head in range(best + 1, self.n + 1):
            if node.entries[head].score > top and self.owners[head] != index:
                best, top = head, node.entries[head].score
        node.head, node.chosen = best, node.entries[best]

    cdef int contract(self, int first) noexcept nogil:
        """Merge the cycle through `first` into a new node, which takes over its entries."""
        cdef Entry* merged = self.nodes[first].entries
        cdef int word, member = first, cycle = self.add_node(merged, 0)
        cdef Node* node
        cdef double gain
        while self.nodes[member].parent == NO_NODE:
            node = &self.nodes[member]
            node.parent = cycle
            self.nodes[cycle].n_words += node.n_words
            for word in range(self.n + 1):
                gain = node.entries[word].score - node.chosen.score
                if member == first or gain > merged[word].score:
                    merged[word] = Entry(gain, node.entries[word].dependent)
            member = self.source(member)
        for word in range(1, self.n + 1):
            if self.nodes[self.owners[word]].parent == cycle:
                self.owners[word] = cycle
        return cycle

    cdef void expand(self, int* heads) noexcept nogil:
        """From the outside in, a node's arc displaces those of the inner nodes that it enters."""
        cdef int index, inner
        for index in range(self.n_nodes - 1, 0, -1):
            if not self.nodes[index].is_entered:
                inner = self.nodes[index].chosen.dependent
                heads[inner] = self.nodes[index].head
                while inner != index:
                    self.nodes[inner].is_entered = True
                    inner = self.nodes[inner].parent
