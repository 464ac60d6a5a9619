import random

import pytest

from f2s.align.aligner import Aligner
from f2s.align.learned import Learned
from f2s.errors import UserError


def test_a_saved_aligner_aligns_one_new_pair(tmp_path):
    """The target is the source backwards, in other words."""
    rng, words = random.Random(0), dict(zip("abcdefgh", "stuvwxyz", strict=True))
    source = [rng.sample(list(words), rng.randint(3, 6)) for _ in range(400)]
    target = [" ".join(words[word] for word in reversed(line)) for line in source]
    Aligner(list(map(" ".join, source)), target).learned().save(tmp_path / "aligner")
    pair, right = (["a b new c d"], ["v u neu t s"]), [(at, 4 - at) for at in range(5)]
    assert next(Aligner(*pair, earlier=Learned.load(tmp_path / "aligner")).links()) == right
    assert next(Aligner(*pair).links()) != right


def test_another_file_is_refused(tmp_path):
    (tmp_path / "aligner").write_text("0-0 1-1\n")
    with pytest.raises(UserError, match="not a whole aligner"):
        Learned.load(tmp_path / "aligner")
