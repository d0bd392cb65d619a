TREE_FAMILIES: tuple[str, ...]
