"""What a tree has found, in words that an analyst can hand on."""
