"""The tracker node, which turns images into boxes and poses."""
