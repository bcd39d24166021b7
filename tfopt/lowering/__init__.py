"""From each stage to the next."""
