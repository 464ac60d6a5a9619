import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.decode.files import check_weights, nbest_lines, read_nbest, read_weights, write_weights
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.text.lines import write_lines

hypotheses = st.lists(
    st.lists(st.sampled_from(["|||", "|", "1", "a=1", "b=", "\u3000", "\u2028"]), max_size=6), min_size=1
)


@given(hypotheses)
def test_any_text_survives_an_nbest_file(tmp_path_factory, hypotheses):
    path = tmp_path_factory.getbasetemp() / "nbest"
    nbest = NBestList.of(hypotheses, ["lm"], [[-1.5 * index] for index in range(len(hypotheses))])
    write_lines(path, nbest_lines(1, nbest, {"lm": 2}))
    empty, found = read_nbest(path)
    assert len(empty) == 0
    assert [found.hypothesis(index) for index in range(len(found))] == hypotheses
    assert found.scores({"lm": 1}).tolist() == nbest.scores({"lm": 1}).tolist()


@pytest.mark.parametrize("ending", ["", " ||| 0-0 1-1", " ||| 0-1=0 2=1", " ||| 0=0-1 ||| 0-0 0-1 ", " ||| "])
def test_moses_lists(tmp_path, ending):
    write_lines(tmp_path / "nbest", [f"0 ||| a cat  ||| LM0= -9.5 TM0= -1 -2e-1 ||| -3.25{ending}"])
    (nbest,) = read_nbest(tmp_path / "nbest")
    assert (nbest.hypothesis(0), nbest.names) == (["a", "cat"], ("LM0", "TM0_0", "TM0_1"))
    assert nbest.features.tolist() == [[-9.5, -1, -0.2]]


@pytest.mark.parametrize("tree", ['S ( NP ( "|||" ) VP ( "a=1" ) )', ""])
def test_travatars_lists_with_trees(tmp_path, tree):
    write_lines(tmp_path / "nbest", [f"0 ||| a cat ||| -3.25 ||| lm=-9.5 w=2 ||| {tree}"])
    (nbest,) = read_nbest(tmp_path / "nbest")
    assert (nbest.hypothesis(0), nbest.features.tolist()) == (["a", "cat"], [[-9.5, 2]])


@pytest.mark.parametrize(
    "line", ["a cat", "1 ||| a ||| -1", "1 ||| a ||| -1 ||| lm=x", "0 ||| a ||| -1 ||| lm=1"]
)
def test_a_malformed_nbest_line_is_named(tmp_path, line):
    write_lines(tmp_path / "nbest", ["1 ||| a ||| -1 ||| lm=-1", line])
    with pytest.raises(UserError, match="nbest, line 2: "):
        list(read_nbest(tmp_path / "nbest"))


def test_weights_survive_exactly_and_as_people_type_them(tmp_path):
    write_weights(tmp_path / "weights", {"lm": 0.1 + 0.2, "w": -1e-9})
    assert read_weights(tmp_path / "weights") == {"lm": 0.1 + 0.2, "w": -1e-9}
    (tmp_path / "weights").write_bytes(b"\xef\xbb\xbf lm = .5 \r\n\r\nw=+1")
    assert read_weights(tmp_path / "weights") == {"lm": 0.5, "w": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [("lm=0\nw=0", "all zero"), ("lm=0,3", "line 1"), ("lm=1\nlm=2", "line 2"), ("lm=1e999", "finite")],
)
def test_bad_weights(tmp_path, text, message):
    (tmp_path / "weights").write_text(text)
    with pytest.raises(UserError, match=message):
        read_weights(tmp_path / "weights")


@pytest.mark.parametrize(
    ("name", "hint"), [("lmm", "did you mean lm"), ("LM", "did you mean lm"), ("x", "lm, w")]
)
def test_a_weight_for_no_feature_is_refused(name, hint):
    check_weights({"lm": 1, "w": 1, "backoff": -1, name: 0}, ("lm", "w"), "weights")
    with pytest.raises(UserError, match=f"no feature {name}: .*{hint}"):
        check_weights({"lm": 1, "w": 1, name: 0.5}, ("lm", "w"), "weights")


def test_weights_on_one_line(tmp_path):
    write_lines(tmp_path / "weights", ["lm=0.5 w = -1\tp=2"])
    assert read_weights(tmp_path / "weights") == {"lm": 0.5, "w": -1, "p": 2}
