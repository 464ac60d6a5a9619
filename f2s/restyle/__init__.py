"""Rewriting within one language. Translation never imports this."""
