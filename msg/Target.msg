# Where the target is on one frame. The tracker node sends it to the follower.

# The image's header.
std_msgs/Header header

# This goes up by one with each new target. It is 0 while there is no target.
uint32 number

bool lost
float32 confidence

# A unit vector to the target, always in the image's optical frame. It is all zeros if it is unknown.
float32[3] bearing
# The distance along the bearing, in metres. It is 0 if there is no valid range.
float32 range

# Seconds since the image arrived, on the steady clock.
float32 age
