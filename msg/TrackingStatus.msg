# The tracker's result for one frame. While there is no target, it is sent once a second.

# Values of state.
uint8 IDLE=0
uint8 TRACKING=1
uint8 LOST=2

# Values of action and actions.
uint8 CONTINUE=0
uint8 UPDATE=1
uint8 IGNORE=2
uint8 RESTART=3

# The image's header.
std_msgs/Header header

uint8 state

# Every decision of the actor on this frame, in order. It is empty if DRL-IS did not run on this frame.
uint8[] actions

# A summary of actions: RESTART if there was one, otherwise the last decision, or CONTINUE if there was none.
uint8 action

# The probability that the box overlaps the target with an IoU above 0.5.
# While the target is lost, it is the probability for the best candidate.
float32 confidence

# The name of the tracker that handled this frame.
string tracker

# How sure the tracker is that the box holds the target and no other, from 0 to 1. It is NaN if identity is off.
float32 identity_confidence
