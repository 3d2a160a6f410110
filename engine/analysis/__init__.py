"""What can be said of a tree: candidates, cases, rules and evaluation."""
