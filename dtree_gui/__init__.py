"""The dtree window."""
