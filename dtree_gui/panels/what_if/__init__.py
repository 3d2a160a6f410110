"""The What if panel and its parts."""
