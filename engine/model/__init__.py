"""Options, the immutable tree, and prediction."""
