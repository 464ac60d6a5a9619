"""Neural networks and their training. Nothing here needs the native extension or a tokeniser."""
