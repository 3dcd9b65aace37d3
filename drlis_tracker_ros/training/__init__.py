"""Everything that makes the weights. Needs the extra `[train]`."""
