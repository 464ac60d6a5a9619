import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.text.sentences import split_pieces


@pytest.mark.parametrize(
    ("limit", "pieces"),
    [
        (9, ["a b .", "8 . b ... c ."]),
        (9, ["あ ？ と 言う 。", "え 。"]),
        (5, ["a b .", "c d !", "E ."]),
        (9, ['"@ Why ? " she asked .', "La . , said ."]),
        (6, ['"@ a b . "', "Mr. c ."]),
        (8, ["「 あ 。 」 と 言う 。", "え 。"]),
        (5, ["a b ,", "c d e f ."]),
        (5, ["a b c", "d e f"]),
    ],
)
def test_where_lines_are_cut(limit, pieces):
    assert split_pieces(" ".join(pieces).split(), limit) == [piece.split() for piece in pieces]


@given(st.lists(st.sampled_from(["a", "b", ".", ",", "(", ")", '"']), max_size=60), st.integers(1, 12))
def test_pieces_are_within_the_limit_and_lose_nothing(tokens, limit):
    pieces = split_pieces(tokens, limit)
    assert [token for piece in pieces for token in piece] == tokens
    assert all(0 < len(piece) <= limit for piece in pieces)
