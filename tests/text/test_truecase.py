import pytest

from f2s.errors import UserError
from f2s.text.truecase import Truecaser, recase

CORPUS = ["The monk saw the temple in Kyoto .", "Kyoto is a city . He and I like it , and he has an iPhone ."]


@pytest.fixture
def truecaser():
    return Truecaser.train(line.split() for line in CORPUS)


@pytest.mark.parametrize(
    ("cased", "plain"),
    [
        ("The city . He saw The Temple .", "the city . he saw The Temple ."),
        ('"@ A monk . " The end', '"@ a monk . " the end'),
        ('"@ Is it ? " he said', '"@ is it ? " he said'),
        ("Kyoto . I . Unseen . THE", "Kyoto . I . Unseen . THE"),
        ("sys.path is . https://example.org . iPhone . α", "sys.path is . https://example.org . iPhone . α"),
        ("1338 the year", "1338 the year"),
        ("", ""),
    ],
)
def test_truecasing_and_recasing_undo_each_other(truecaser, cased, plain):
    assert truecaser.truecase(cased.split()) == plain.split()
    assert recase(plain.split()) == cased.split()


def test_a_saved_truecaser_loads_unless_damaged(truecaser, tmp_path):
    path = tmp_path / "truecaser"
    truecaser.save(path)
    assert Truecaser.load(path).truecase(["The", ".", "Kyoto"]) == ["the", ".", "Kyoto"]
    path.write_text(path.read_text().removesuffix("the\n"))
    with pytest.raises(UserError, match="truncated"):
        Truecaser.load(path)
    path.write_text("the (3/4)\n")
    with pytest.raises(UserError, match="line 1: expected"):
        Truecaser.load(path)
