"""Search for the best translations of a forest."""
