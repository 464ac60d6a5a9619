"""Tree-to-string rules: extraction, scoring and tables."""
