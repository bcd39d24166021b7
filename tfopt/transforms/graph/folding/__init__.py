"""What --constant-fold does to a graph, besides evaluating ops."""
