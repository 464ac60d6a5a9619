"""Metrics, and tuning weights for them."""
