from mmap import mmap

HUGE_PAGE: int

def remap_huge(mapping: mmap) -> int: ...
