"""Informal text to formal, and back (Xu, Ge and Wei 2019)."""
