"""The picture of the tree."""
