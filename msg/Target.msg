# From the tracker node to the follower: all that one frame says of where the target is.

# The image's header.
std_msgs/Header header

# Counts the targets since the node started. 0 while there is none.
uint32 number

bool lost
float32 confidence

# A unit vector in the image's optical frame, whatever target_frame is. Zeros where it is unknown.
float32[3] bearing
# Metres along it. 0 where there is no valid range.
float32 range

# Seconds since the image arrived, on the steady clock.
float32 age
