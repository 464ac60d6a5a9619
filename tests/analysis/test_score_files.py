import json

import numpy as np
import pytest
from scipy import stats

from f2s.analysis.score_files import read_scores
from f2s.errors import UserError
from f2s.text.lines import write_lines

NAMES = [("a.en", "old"), ("-b c.en", "new")]


def read(tmp_path, text, documents=None):
    (tmp_path / "scores").write_bytes(text.encode())
    return read_scores(tmp_path / "scores", NAMES, 2, documents=documents).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1\n0.5\n-2\n3e0\n",
        "\ufeffscore\r\n1\r\n0,5\r\n−2\r\n3\r\n\r\n",
        "old 1\nnew -2\nother 7\nold .5\nnew 3",
        "new\t2\t3\n-b c.en\t1\t-2\na.en\t1\t1\nold\t2\t0\nold\t2\t1\n",
        'Line,Note,System,Score\n1,,old,1\n2,"a, b",old,0.5\n,,,\n1,,\'-b c.en,-2\n2,,new,3\n',
        "Run of May\n\nsystem;line;score\nold;1.0;１\nold;2;0,5\nnew;1;-2\nnew;2;3\n",
    ],
)
def test_scores_as_people_and_programs_write_them(tmp_path, text):
    assert read(tmp_path, text) == [[1, 0.5], [-2, 3]]


def test_wmts_segments_count_through_the_documents_by_name(tmp_path):
    text = "SYS SID RAW.SCR Z.SCR N \nold.4 1 86 0.25 2 \nnew.12 2 98 1.5 1 \n"
    assert np.array_equal(read(tmp_path, text, ["z", "a"]), [[np.nan, 0.25], [1.5, np.nan]], equal_nan=True)
    with pytest.raises(UserError, match="in the order of their names"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2\n3\n", "3 scores, but there are 4"),
        ("", "0 scores"),
        ("1\n2\ngood\n4", "line 3.*expected a score"),
        ("old 1\nold 2\nnew 1", "too few scores"),
        ("system,line\nold,1\nold,2\nnew,1\nnew,2", "one column called score"),
        ('system,line,score\nold,1,"1,200"', "expected a score"),
        ("old 0 1", "from 1 to 2"),
        ("else 1 1", "no score for any"),
        ("line score\n1 1", "column called system"),
        ("old 1 1\nold 2", "line 2: expected 3 columns"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


def test_scores_and_ratings_follow_their_systems_whatever_the_baseline(f2s, tmp_path):
    texts = {
        "ref": ["a b c d", "e f g h"],
        "x": ["a b c d", "e f g x"],
        "y": ["a b x x", "e x x x"],
        "z": ["x", "e f"],
    }
    for name, lines in texts.items():
        write_lines(tmp_path / name, lines)
    write_lines(tmp_path / "comet", map(str, given := [0.9, 0.7, 0.6, 0.2, -0.1, 0.3]))
    write_lines(tmp_path / "people", ["x 1 5", "x 2 4", "y 1 2", "y 2 3", "z 1 1"])
    options = "--scores", f"comet={tmp_path}/comet", "--ratings", tmp_path / "people", "--baseline", "y"
    systems = (f"{name}={tmp_path / name}" for name in "xyz")
    found = json.loads(
        f2s(
            "compare", *systems, "--ref", tmp_path / "ref", "--tokenized", *options, "--format", "json"
        ).stdout
    )
    means = {name: own["comet"]["mean"] for name, own in found["systems"].items()}
    assert list(means) == ["y", "x", "z"] and means == pytest.approx({"x": 0.8, "y": 0.4, "z": 0.1})
    assert found["correlations"]["comet"] == pytest.approx(
        {
            "by_system": stats.pearsonr([0.8, 0.4, 0.1], [4.5, 2.5, 1])[0],
            "by_sentence": stats.kendalltau(given[:5], [5, 4, 2, 3, 1])[0],
        }
    )
    assert found["correlations"]["ter"]["by_system"] > 0
