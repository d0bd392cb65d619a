from slpy.base.arrays import Floats, Ids, Mask, Offsets, ShortIds

def row_width(n_labels: int) -> int: ...
def count_features(features: Ids, n_features: int) -> Offsets: ...
def labels_seen(
    offsets: Offsets,
    features: Ids,
    gold: Ids,
    counts: Offsets,
    rare_below: int,
    old_offsets: Offsets,
    old_labels: ShortIds,
    n_labels: int,
) -> tuple[Offsets, ShortIds]: ...
def parts_seen(
    offsets: Offsets,
    tags: ShortIds,
    is_wanted: Mask,
    part_offsets: Offsets,
    parts: Ids,
    old_offsets: Offsets,
    old_parts: ShortIds,
    n_parts: int,
) -> tuple[Offsets, ShortIds]: ...
def place_rows(
    full: Offsets, offsets: Offsets, labels: ShortIds, width: int
) -> tuple[Ids, int, ShortIds]: ...
def fill_rows(
    w: Floats,
    address_of: Ids,
    first_cell: int,
    cell_labels: ShortIds,
    offsets: Offsets,
    labels: ShortIds,
    values: Floats,
) -> None: ...
def read_rows(
    w: Floats, address_of: Ids, first_cell: int, cell_labels: ShortIds, n_labels: int
) -> tuple[Offsets, ShortIds, Floats]: ...
