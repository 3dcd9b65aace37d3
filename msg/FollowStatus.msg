# What the follower is doing, and why. It is sent on each change, and five times a second.

# Values of state.
uint8 DISARMED=0
uint8 WAITING=1    # It is armed, and sets off by itself when the reason has gone.
uint8 TURNING=2    # It turns towards the target, but may not drive.
uint8 FOLLOWING=3

# Values of reason while it is armed.
uint8 NONE=0
uint8 AT_DISTANCE=1        # The target is no further than the set distance.
uint8 NO_TARGET=2
uint8 TARGET_LOST=3
uint8 TARGET_UNSURE=4      # The target is not confirmed yet, or is where it cannot have got to.
uint8 BAD_IMAGES=5         # The images are missing, late or frozen.
uint8 NO_BEARING=6         # The camera's calibration or mounting is missing, or of no use.
uint8 NO_RANGE=7
uint8 OBSTACLE=8
uint8 OBSTACLES_UNKNOWN=9  # The depth image or the scan has failed.
uint8 NO_BASE=10           # Nothing listens to the commands.

# Values of reason while it is disarmed.
uint8 NOT_ARMED=20         # It has not been armed since it started.
uint8 STOPPED=21           # Someone has disarmed it.
uint8 CANCELED=22
uint8 TARGET_CHANGED=23    # The target was cleared or replaced.
uint8 LOST_TIMEOUT=24
uint8 NO_HEARTBEAT=25      # The heartbeat, or a goal's keep-alive, has stopped.
uint8 NODE_ENDING=26

std_msgs/Header header

uint8 state
# Why the robot does not drive.
uint8 reason
# Both in words, as on follow/state.
string message

# The target's distance over the ground, in metres. It is 0 while the follower is not sure of it.
float32 range

# The distance and the top speed that are in force, from the parameters or from a goal.
float32 distance
float32 max_speed

# Whether the images are not live, so that the commands go to follow/dry_run.
bool dry_run
