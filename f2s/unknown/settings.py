"""Which treatments unknown words get."""

from f2s.settings import Settings


class UnknownSettings(Settings):
    """The steps, in their order. Each applies to the languages named, and only negation to tokenized text."""

    respelling: bool = True
    """Undo contractions, sentences in capitals, furigana and the other Chinese script, in training too."""
    numbers: bool = True
    """Make each quantity one token, in training too, and keep its value."""
    negation: bool = True
    """Use no rule that drops a negation or makes one up."""
    guesses: bool = False
    """Let the decoder choose between a rare word's rules and a copy of it."""
    names: bool = True
    """Japanese to English: let the decoder read a full name whole, where MeCab has cut it up."""
    variants: bool = True
    """Replace an unknown spelling or form of a word by a known one. Not from Chinese."""
    dictionary: bool = True
    """Look unknown words up in the dictionaries and, from Japanese, among UniDic's loans."""
    splitting: bool = True
    """From Japanese or Chinese: split an unknown word into known ones."""
    transliteration: bool = True
    """Between Japanese and English: spell a word as a model learned from the corpus does, if it is sure."""
    romanisation: bool = True
    """Japanese to English: write a word's reading in Latin letters."""
    removal: bool = True
    """Into English: remove the Japanese or Chinese that is left, and report it."""
    conversion: bool = True
    """Between Japanese and Chinese: give characters the target language's forms."""
