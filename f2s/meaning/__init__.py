"""Quantities and negation: what a translation must not change."""
