"""Supervised word alignment, from unsupervised posteriors, syntax and spelling."""
