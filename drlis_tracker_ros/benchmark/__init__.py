"""`drlis benchmark`: what the trackers and the node cost on this machine, beside their peers."""
