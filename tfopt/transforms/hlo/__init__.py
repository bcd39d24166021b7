"""Passes on HLO: XLA's."""
