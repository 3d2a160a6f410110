"""Samples, help and the icon, read with importlib.resources."""
