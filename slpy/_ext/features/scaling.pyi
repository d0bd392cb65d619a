from slpy.base.arrays import Doubles, Floats, Ids, Offsets

def scale_items(
    offsets: Offsets,
    features: Ids,
    values: Floats,
    row_of: Ids,
    table: Doubles,
    dense: Ids,
    bound: float,
) -> tuple[Offsets, Ids, Floats]: ...
