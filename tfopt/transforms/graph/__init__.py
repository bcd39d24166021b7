"""Passes on the graph dialect: Grappler's."""
