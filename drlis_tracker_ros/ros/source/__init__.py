"""The source node, which publishes a recording, a capture device or the generated world as a camera."""
