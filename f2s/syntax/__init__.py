"""Forests, their file formats, treebanks and the parser."""
