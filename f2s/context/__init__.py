"""The context model: a small network that reads the source sentence, and scores rules inside the decoder."""
