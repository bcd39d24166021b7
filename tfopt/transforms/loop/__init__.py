"""Passes that schedule loops for a target."""
