"""What ops mean: the NumPy reference for HLO, and each TensorFlow op in terms of HLO."""
