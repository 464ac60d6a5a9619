import csv
import json
from functools import partial

import pytest

from f2s.analysis.rating import cohens_kappa, read_sheet, summarise, write_sheet
from f2s.analysis.score_files import read_scores
from f2s.errors import UserError
from f2s.text.lines import write_lines

INPUTS = ["一", "", 'two, "2"', "=1+1", *map(str, range(10))]
OUTPUTS = {
    name: [f"{mark} {line}" for line in INPUTS] for name, mark in (("ours", "good"), ("theirs", "@bad"))
}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def filled(sheet, path, rate=lambda row: "3" if "good" in row[2] else "1", encoding="utf-8", **style):
    heading, *rows = rows_of(sheet)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **style).writerows([heading, *([*row[:-1], rate(row)] for row in sorted(rows))])
    return path


@pytest.fixture
def key(tmp_path):
    return write_sheet(tmp_path / "sheet.csv", INPUTS, OUTPUTS, ["Fluency"], 3)


def test_the_sheet_is_blind_shuffled_and_free_of_formulas(key, tmp_path):
    heading, *rows = rows_of(tmp_path / "sheet.csv")
    assert heading == ["id", "input", "output", "Fluency"]
    assert sorted(row[1] for row in rows) == sorted(2 * ["一", 'two, "2"', "'=1+1", *map(str, range(10))])
    assert not any(cell.startswith(("=", "@")) or "ours" in cell for row in rows for cell in row)
    order = [key.systems[row[0]] for row in rows]
    assert order not in (sorted(order), ["ours", "theirs"] * 13)
    assert all((name == "ours") == ("good" in row[2]) for name, row in zip(order, rows, strict=True))


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("utf-8", ";"), ("utf-16", "\t")])
def test_sheets_are_read_as_spreadsheets_save_them(key, tmp_path, encoding, delimiter):
    path = filled(tmp_path / "sheet.csv", tmp_path / "a.csv", encoding=encoding, delimiter=delimiter)
    ratings = read_sheet(path, key, encoding.removesuffix("-sig"))
    summary = summarise(key, [ratings, dict(list(ratings.items())[2:])])
    assert summary.means == {"ours": {"Fluency": 3}, "theirs": {"Fluency": 1}}
    assert (summary.kappa, summary.ratings, summary.blank) == ({"Fluency": 1}, 50, 2)


def test_kappa_is_that_of_the_definition():
    assert cohens_kappa([(1, 1)] * 20 + [(1, 2)] * 5 + [(2, 1)] * 10 + [(2, 2)] * 15) == pytest.approx(
        (0.7 - 0.5) / 0.5
    )
    assert cohens_kappa([(1, 2), (2, 1)]) == -1
    assert cohens_kappa([(1, 1), (1, 1)]) is cohens_kappa([]) is None


@pytest.mark.parametrize(
    ("rating", "message"),
    [("4", "line 2.*from 1 to 3"), ("2.5", "whole"), ("ok", "whole"), ("", "no ratings")],
)
def test_a_bad_rating_is_refused(key, tmp_path, rating, message):
    with pytest.raises(UserError, match=message):
        read_sheet(filled(tmp_path / "sheet.csv", tmp_path / "a.csv", lambda _: rating), key)


def test_a_sheet_is_not_read_with_another_key(key, tmp_path):
    other = write_sheet(tmp_path / "other.csv", INPUTS, {"ours": INPUTS, "theirs": INPUTS}, ["Fluency"], 3)
    with pytest.raises(UserError, match="not in the key"):
        read_sheet(filled(tmp_path / "sheet.csv", tmp_path / "a.csv"), other)


def test_the_commands_go_round_and_overwrite_nothing(f2s, tmp_path):
    for name, lines in {"inputs": INPUTS, **OUTPUTS}.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    sheet, key = tmp_path / "sheet.csv", ["--key", tmp_path / "key"]
    command = [
        "restyle",
        "sheet",
        *(tmp_path / name for name in ("inputs", *OUTPUTS)),
        "-o",
        sheet,
        *key,
        "--items",
        4,
    ]
    f2s(*command)
    assert "already exists" in f2s(*command, fails=True).stderr
    sheets = [filled(sheet, tmp_path / name) for name in "ab"]
    summary = json.loads(f2s("restyle", "ratings", *sheets, *key, "--json").stdout)
    assert (summary["means"][str(tmp_path / "ours")], summary["ratings"]) == ({"quality": 3}, 16)
    assert "Cohen's kappa" in f2s("restyle", "ratings", sheets[0], *key).stdout


def test_a_pairwise_sheet_gives_wats_score(f2s, tmp_path):
    """The system is better on 60 lines, worse on 10, and on 30 the raters' votes cancel."""
    for name in "input", "base", "ours":
        write_lines(tmp_path / name, (f"{name} {line}" for line in range(100)))
    sheet, key = tmp_path / "sheet.csv", ["--key", tmp_path / "key"]
    f2s("sheet", *(tmp_path / name for name in ("input", "base", "ours")), "--pairwise", "-o", sheet, *key)
    heading, *rows = rows_of(sheet)
    assert heading == ["id", "input", "A", "B", "better"] and 30 < sum("ours" in row[2] for row in rows) < 70

    def verdict(rater, row):
        line = int(row[1].split()[1])
        liked = "ours" if line < 60 else "base" if line < 70 else ["ours", "base", None][rater]
        return " a" if liked and liked in row[2] else "Ｂ" if liked else "Same"

    sheets = [filled(sheet, tmp_path / f"{rater}.csv", partial(verdict, rater)) for rater in range(3)]
    found = json.loads(f2s("ratings", *sheets, *key, "--json", "--scores", tmp_path / "scores").stdout)
    (ours,) = found["pairwise"][str(tmp_path / "ours")].values()
    error = 1.96 * 100 * ((0.7 - 0.5**2) / 100) ** 0.5
    assert ours == {
        "wins": 60,
        "losses": 10,
        "ties": 30,
        "score": 50,
        "interval": pytest.approx([50 - error, 50 + error], abs=1.5),
    }
    assert "+50.0" in f2s("ratings", *sheets, *key).stdout
    names = [[str(tmp_path / name)] for name in ("base", "ours")]
    assert read_scores(tmp_path / "scores", names, 100).tolist() == [
        [0] * 100,
        [1] * 60 + [-1] * 10 + [0] * 30,
    ]


def test_ratings_give_a_pairwise_score_too(key, tmp_path):
    ratings = read_sheet(filled(tmp_path / "sheet.csv", tmp_path / "a.csv"), key)
    ((name, found),) = summarise(key, [ratings]).pairwise.items()
    assert (name, found["Fluency"].score) == (list(OUTPUTS)[1], -100)
    assert summarise(key.model_copy(update={"lines": {}}), [ratings]).pairwise == {}
