"""Raw text to tokens and back, and the line reader."""
