"""The reasoning behind `dimensions.py`: sizes as symbols, and how ops pass them on."""
