"""The steps that follow decoding, on any system's output, tokenised or not."""

import re
from functools import lru_cache

from f2s.languages.cjk.characters import convert
from f2s.languages.cjk.pieces import cut_pieces
from f2s.languages.ja.segmenter import segment_japanese
from f2s.meaning.quantities import join_quantities, spellings
from f2s.meaning.word import Word
from f2s.text.lines import split_tokens
from f2s.text.scripts import is_native
from f2s.text.tokenizer import Tokenizer
from f2s.unknown.removal import NOTHING_LEFT
from f2s.unknown.words import UnknownWords


def postprocess_line(line: str, unknown: UnknownWords) -> tuple[str, list[str]]:
    """The new line, and the words that were removed. What was copied from the source shows by its script."""
    if unknown.settings.numbers:
        line = re.sub(r"[^ \t]+", lambda match: _as_quantity(match[0], unknown.src, unknown.trg), line)
    if not unknown.source.spaced and not unknown.target.spaced:
        return convert(line, unknown.trg) if unknown.settings.conversion else line, []
    old = split_tokens(line)
    results = [_postprocess_chunk(chunk, unknown) for chunk in old]
    new = [text for text, _ in results]
    removed = [word for _, words in results for word in words]
    if new == old:
        return line, []
    text = " ".join(filter(None, new))
    return NOTHING_LEFT if removed and not any(map(str.isalnum, text)) else text, removed


@lru_cache(1 << 16)
def _as_quantity(token: str, src: str, trg: str) -> str:
    """Write a date or the like that `f2s preprocess` made one token, and the decoder copied."""
    [word, *others] = join_quantities([Word(token)], src)
    is_foreign = word.quantity and not others and not word.quantity.soft and re.search(r"[^\W\d]", word.text)
    return spellings(word.quantity, trg).offered[0] if word.quantity and is_foreign else token


def _postprocess_chunk(chunk: str, unknown: UnknownWords) -> tuple[str, list[str]]:
    if "://" in chunk or (unknown.target.spaced and (chunk.isascii() or not any(map(is_native, chunk)))):
        return chunk, []
    if unknown.source.spaced:
        tokens = unknown.source.tokenize(chunk)
        copied = {token for token in tokens if not is_native(token) and not unknown.is_known(token)}
    else:
        tokens = [token for piece in cut_pieces(chunk) for token in _words(piece, unknown)]
        copied = set()
    result, removed = unknown.finish(tokens, copied, ())
    if result == tokens:
        return chunk, []
    return Tokenizer(unknown.trg).detokenize([token for token in result if token != NOTHING_LEFT]), removed


def _words(piece: str, unknown: UnknownWords) -> list[str]:
    """A run of Japanese is one word if the dictionary has it."""
    return [piece] if piece in unknown.lexicon.dictionary else segment_japanese([piece])
