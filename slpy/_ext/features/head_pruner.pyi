from slpy._ext.features.tree_templates import TemplateHasher
from slpy.base.arrays import Floats, Ids

def likely_heads(hasher: TemplateHasher, w: Floats, margin: float, reach: int) -> Ids: ...
