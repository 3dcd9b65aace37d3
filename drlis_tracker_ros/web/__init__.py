"""The page for a phone, and its server. The web node connects them to the other nodes."""
