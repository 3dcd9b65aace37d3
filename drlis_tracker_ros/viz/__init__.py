"""Drawing on images, and the windows that show them."""
