"""Input past a limit is refused as soon as the limit is reached, however much more follows."""

from itertools import chain, repeat

import pytest

from f2s.decode.files import read_nbest
from f2s.errors import UserError
from f2s.syntax.forests import read_forests
from f2s.text.lines import write_lines
from f2s.tune.score import score_corpus


def test_an_endless_forest(monkeypatch):
    lines = chain(["sentence 1 :", "a"], repeat("A[0,0] => a ||| 0"))
    monkeypatch.setattr("f2s.syntax.forests.read_lines", lambda *_: lines)
    with pytest.raises(UserError, match="line 1: it has more edges than the limit of 500,000"):
        next(read_forests(None, "egret"))


def test_an_endless_nbest_list(monkeypatch):
    monkeypatch.setattr("f2s.decode.files.read_lines", lambda *_: repeat("0 ||| a ||| 0 ||| w=1"))
    with pytest.raises(UserError, match="line 100001: a list is longer than the limit of 100,000"):
        next(read_nbest(None))


def test_sparse_features_in_an_nbest_list(tmp_path):
    write_lines(tmp_path / "nbest", (f"0 ||| a ||| 0 ||| f{number}=1" for number in range(1001)))
    with pytest.raises(UserError, match="more features than the limit of 1,000"):
        next(read_nbest(tmp_path / "nbest"))


def test_a_line_that_is_too_long_to_score():
    with pytest.raises(UserError, match="line 2 has more tokens than the limit of 50,000"):
        score_corpus(["a", "a"], [["a", "a " * 50_001]], "en", tokenized=True)
