import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.text.brackets import balanced


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("bakufu ( a government , and more .", "bakufu ( a government ) , and more ."),
        ("a ( b ( c , d ) e", "a ( b ( c , d ) e )"),
        ('( a "@ b ) c', '( a "@ b " ) c'),
        ("a ) b （ c )", "a b （ c ）"),
        ("「 寺 を 見 た 。", "「 寺 を 見 た 」 。"),
        ("a ( .", "a ."),
        ("f(x :) it 's", "f(x :) it 's"),
    ],
)
def test_brackets_are_mended(tokens, expected):
    assert balanced(tokens.split(), ["（", "寺", "）"]) == expected.split()


def test_a_source_with_a_loose_bracket_may_keep_it():
    assert balanced(["1", ")", "a"], ["1", "）", "寺"]) == ["1", ")", "a"]


@given(st.lists(st.sampled_from("()[]a,"), max_size=12))
def test_the_result_pairs_up_and_has_every_word(tokens):
    result = balanced(["a", *tokens], [])
    assert [token for token in result if token in "a,"] == [
        "a",
        *(token for token in tokens if token in "a,"),
    ]
    text = "".join(token for token in result if token not in "a,")
    for _ in result:
        text = text.replace("()", "").replace("[]", "")
    assert not text
