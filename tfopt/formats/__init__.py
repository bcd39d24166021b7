"""Files to IR and back."""
