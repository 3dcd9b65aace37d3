# Everyone who is in view in one image, the nearest first.

# The image's header.
std_msgs/Header header

Person[] people
