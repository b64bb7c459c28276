"""A typed line in, blocks out. Nothing here draws."""
