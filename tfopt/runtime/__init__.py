"""Loading and calling object code. Nothing here imports xDSL."""
