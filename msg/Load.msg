# From the tracker node to the selector node: what the last moment cost. Times are CPU milliseconds.

# Since the last message, on the steady clock.
float32 seconds

# Images that arrived, and those that a tracker had.
uint32 received
uint32 tracked

# Inside the trackers, with the flow and the switches.
float32 tracking_ms
# Decoding the tracked images.
float32 decoding_ms
# The whole process: those two, receiving and publishing.
float32 process_ms

# The trackers that can follow this target, and what an ordinary frame of each costs.
string[] trackers
float32[] costs_ms
