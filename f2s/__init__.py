"""Forest-to-string machine translation for English, Japanese and Chinese."""

__version__ = "0.1.0"
