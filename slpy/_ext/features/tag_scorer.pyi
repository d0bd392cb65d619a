from collections.abc import Sequence

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Ids, Offsets

class TagScorer:
    def __init__(
        self,
        blocks: Sequence[Emissions],
        part_offsets: Offsets,
        parts: Ids,
        node_parents: Ids,
        node_parts: Ids,
    ) -> None: ...
