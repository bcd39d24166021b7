"""Passes that keep a module at its stage, and the API in which rewrites are stated."""
