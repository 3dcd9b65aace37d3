# The selector node tells the tracker node how to choose a tracker for the coming frames.

# The DRL-IS model to use. Light trackers handle the frames on which it does not run.
string tracker
# The reason for this choice, in words.
string reason

# Fractions of one core: what the trackers may use now, what they have used, and what the rest of the node has used.
float32 budget
float32 tracking
float32 receiving
# The user's budget, which the tracker node keeps over any 10 s by skipping images. 0 means that there is no such limit.
float32 cpu_budget

# The policy at this budget, so that the tracker node can choose on each frame without asking.
# A choice is drawn with a probability proportional to exp((value - charge) / softness). Its charge is the penalty for
# its CPU time. values holds the rows of the policy file, with one column for each choice. The value of a choice is the
# sum of the four rows that describe the present state.
string[] choices
float32[] values
float32[] charges
float32 softness

# While the target is lost, one frame in this many is searched.
uint32 search_every
# One image in this many is decoded.
uint32 frame_every
# The intervals between identity checks are this many times their usual length. A value under 1 counts as 1.
float32 check_slowdown
