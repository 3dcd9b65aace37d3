# Where the target is on one frame. The tracker node sends it to the follower.

# The image's header. A new target is announced at once by a message that is lost and has a zero stamp.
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

# A random number that changes when the tracker starts again. With number, it names one identity.
uint32 session

# The seconds by which the image was already late when it arrived, as far as that can be known.
float32 delay
# Why the robot must not drive on this frame, such as a frozen camera. It is empty if there is no such reason.
string problem
# Whether the image comes from a recording or the demo, and so does not show what is in front of the robot.
bool recorded

# Samples of the newest depth image, for finding obstacles: x, y and z in the optical frame, for one point after another.
float32[] points
# The edges of that image: x / z at its left and right, and y / z at its top and bottom. All are 0 without depth.
float32[4] view
# The share of the lower middle of that image that has readings.
float32 coverage
# Seconds since that image arrived, on the steady clock.
float32 depth_age
