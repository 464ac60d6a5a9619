"""The stages in order, from a corpus to a tested model."""
