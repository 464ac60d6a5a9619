"""Inline markup: finding it, and putting it back around a translation."""
