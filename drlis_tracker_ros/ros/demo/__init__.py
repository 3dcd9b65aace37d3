"""The node of `drlis demo`, which runs the other nodes against the generated world."""
