"""Reading tables: bytes, then a grid of text, then typed columns."""
