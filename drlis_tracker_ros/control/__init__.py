"""The rules by which the robot follows its target. They need no ROS."""
