"""Training the identity networks: the person detector, the appearance embedding, and their export."""
