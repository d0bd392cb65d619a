from slpy._ext.features.tree_templates import TemplateHasher
from slpy.base.arrays import Ids, Offsets

RELATION_FAMILIES: tuple[str, ...]

def relation_features(
    hasher: TemplateHasher, heads: Ids, n_siblings: int
) -> tuple[Offsets, Ids]: ...
