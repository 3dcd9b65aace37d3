"""The web node, which connects the page for a phone to the tracker and the follower."""
