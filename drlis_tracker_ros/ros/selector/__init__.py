"""The selector node, which holds the tracker node to its CPU budget."""
