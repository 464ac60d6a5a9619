"""Vernacular Chinese to a classical quatrain, learnt without pairs (Yang et al. 2019)."""
