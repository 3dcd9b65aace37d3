"""The node of `drlis pick`, a window in which the user drags a box around the target."""
