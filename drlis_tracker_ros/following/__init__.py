"""From a box to a place in metres, and from there to a velocity. None of it needs ROS."""
