from slpy.base.arrays import Offsets

PADDING: bytes

def weave(
    spans: list[tuple[bytes, Offsets, Offsets]], n_rows: int, tail: bytes
) -> tuple[bytes, Offsets]: ...
