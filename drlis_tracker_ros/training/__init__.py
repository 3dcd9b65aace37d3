"""The training of the networks and of the selector's policy. It needs the extra `[train]`."""
