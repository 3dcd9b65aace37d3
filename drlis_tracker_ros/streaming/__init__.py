"""Tracking on a live stream of images, without ROS."""
