"""Growing, pruning and shaping trees."""
