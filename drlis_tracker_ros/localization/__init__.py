"""Turns a box in the image into a bearing and a range in metres. Nothing here needs ROS."""
