"""The part of `drlis benchmark` that times the tracker node against a bare subscriber."""
