# A small copy of one image, with what the tracker knows about it. The web page shows it.

# The image's header.
std_msgs/Header header

# The size of the full image, in whose pixels the boxes are given.
uint32 width
uint32 height
uint8[] jpeg

# A state of TrackingStatus, and the target's box while that is TRACKING.
uint8 state
Box box
# The target's distance in metres, or 0. Its name, if it has been saved or recalled.
float32 range
string name

Person[] people
