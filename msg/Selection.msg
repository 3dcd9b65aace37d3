# From the selector node to the tracker node: the choice for the coming frames, and why.

# The DRL-IS model that is in charge. Light trackers take the frames between its looks.
string tracker
string reason

# Shares of one core: what the trackers may spend now, what they did spend, and what the rest of the tracker node did.
float32 budget
float32 tracking
float32 receiving

# The policy at this budget, so that the tracker can apply the newest flow without asking. A choice is drawn with odds
# of exp((value - charge) / softness). values has the rows of the policy file, with a column for each choice; a state's
# value is the sum of its four rows.
string[] choices
float32[] values
float32[] charges
float32 softness

# While the target is lost, one frame in this many is searched.
uint32 search_every
# One image in this many is decoded.
uint32 frame_every
