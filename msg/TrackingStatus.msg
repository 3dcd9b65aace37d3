# What the tracker made of one frame. While there is no target, it comes once a second.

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

# Every decision of the actor on this frame, in order. Empty where DRL-IS did not look.
uint8[] actions

# RESTART if the frame had one, else the last decision; CONTINUE where there was none.
uint8 action

# The chance, 0 to 1, that the box overlaps the target with an IoU above 0.5. While lost, that of the best candidate.
float32 confidence

# Which tracker ran.
string tracker
