"""Translation memories, and updating a model with new pairs."""
