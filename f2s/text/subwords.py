"""Words in pieces, by SentencePiece. A piece that goes on from the one before starts with JOINER."""

import io
import unicodedata
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

from f2s.text.scripts import Script
from f2s.text.verbatim import is_verbatim_in

JOINER = "\uffed"
_START = "▁"


def may_split(token: str) -> bool:
    """Numbers, code and punctuation stay whole."""
    return any(map(str.isalpha, token)) and not is_verbatim_in(token, Script.LATIN) and _START not in token


def choose_size(counts: Mapping[str, int], is_source: bool) -> int:
    """None, unless many words are seen only once. A source loses more by them, as a piece means little."""
    words = [count for word, count in counts.items() if may_split(word)]
    if words.count(1) <= (0.12 if is_source else 0.07) * sum(words):
        return 0
    return max(2000, len(words) // 20)


def train_subwords(counts: Mapping[str, int], size: int) -> bytes:
    """A model of at most `size` pieces, besides the single characters."""
    from sentencepiece import SentencePieceTrainer

    words = {word: count for word, count in counts.items() if may_split(word)}
    if not words:
        return b""
    SentencePieceTrainer.train(
        sentence_iterator=(word for word, count in sorted(words.items()) for _ in range(count)),
        model_writer=(model := io.BytesIO()),
        model_type="bpe",
        vocab_size=size + len(set("".join(words))) + 4,
        hard_vocab_limit=False,
        character_coverage=1,
        normalization_rule_name="identity",
        split_by_unicode_script=False,
        max_sentence_length=1 << 20,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


class Subwords:
    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._model = SentencePieceProcessor(model_proto=model)
        self.split = lru_cache(1 << 17)(self._split)

    def __len__(self) -> int:
        return len(self._model)

    def _split(self, token: str) -> tuple[str, ...]:
        if not may_split(token):
            return (token,)
        pieces: list[str] = []
        for piece in filter(None, (one.lstrip(_START) for one in self._model.encode(token, out_type=str))):
            if pieces and (unicodedata.category(piece[0])[0] != "L" or not any(map(str.isalpha, pieces[-1]))):
                pieces[-1] += piece  # A tone mark stays with its letter.
            else:
                pieces.append(JOINER * bool(pieces) + piece)
        return tuple(pieces)


def joined(tokens: Iterable[str], closed: Container[str] = ()) -> list[str]:
    """Whole words again. Nothing is added to punctuation, to a verbatim token, or to one that is `closed`."""
    words: list[str] = []
    is_open = False
    for token in tokens:
        goes_on = len(token) > 1 and token[0] == JOINER and token[1] != JOINER
        if goes_on and is_open:
            words[-1] += token[1:]
        else:
            words.append(token[goes_on:])
            is_open = token not in closed and may_split(words[-1])
    return words
