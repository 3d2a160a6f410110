"""Writing results: one module per format."""
