"""The types that every other package uses: boxes, frames, estimates and errors, and the reading of images and text."""
