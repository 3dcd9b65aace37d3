# Someone whom the tracker node's detector sees.

# This stays the same while they stay in view. It counts from 1, and the service pick takes it.
uint32 number

Box box

# The distance from the camera, in metres. It is 0 if it is unknown.
float32 range

bool is_target
