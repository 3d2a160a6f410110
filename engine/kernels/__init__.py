"""The inner loops, on plain arrays. Each runs compiled or as Python: see `compiler`."""
