# The tracker node tells the selector node how much CPU time it has used. Fields that end in _ms are CPU milliseconds.

# The time since the previous message, on the steady clock. The counts and totals below cover this time.
float32 seconds

# The number of images that arrived, and the number that were given to a tracker.
uint32 received
uint32 tracked

# Time spent in the trackers, including the optical flow, switching between them, and the identity checks.
float32 tracking_ms
# The part of tracking_ms that went to the identity checks.
float32 identity_ms
# Time spent decoding the tracked images.
float32 decoding_ms
# Time spent by the whole process: tracking, decoding, receiving and publishing.
float32 process_ms

# The trackers that can follow this target, and the cost of a typical frame for each.
string[] trackers
float32[] costs_ms
