"""Algorithms in tensor notation, for the ops that are too large to be one loop nest."""
