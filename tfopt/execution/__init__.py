"""Modules as callable programs."""
