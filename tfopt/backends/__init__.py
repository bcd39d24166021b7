"""A target each: its passes and its object code."""
