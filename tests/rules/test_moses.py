from f2s.text.lines import read_lines, write_lines

RULES = [
    'NP ( x0:NP PP ( P ( "の" ) x1:N ) ) ||| x1 "of" "the" x0 ||| egfp=-0.6931472 p=1 ||| 2 4 3 ||| 0-0',
    'N ( "|||" ) ||| "[a&b]" ||| p=1 ||| 1 1 1 ||| 0-0',
    'P ( "は" ) |||  ||| p=1 ||| 1 1 1 ||| ',
]


def test_a_table_is_written_for_moses_and_survives_our_own_format(f2s, tmp_path):
    write_lines(tmp_path / "rules", RULES)
    f2s("convert-rules", tmp_path / "rules", "-o", tmp_path / "rules.bin")
    f2s("convert-rules", tmp_path / "rules.bin", "-o", tmp_path / "back.gz")
    assert sorted(read_lines(tmp_path / "back.gz")) == sorted(RULES)
    result = f2s("convert-rules", tmp_path / "rules.bin", "--moses", "-o", tmp_path / "moses")
    assert result.stderr == "3 rules, with the scores egfp p\n"
    assert set(read_lines(tmp_path / "moses")) == {
        "[NP [NP] [PP [P の] [N]]] ||| [X][X] of the [X][X] [X] ||| 0.5 2.718282 ||| 0-3 1-1 2-0 ||| 3 4 2",
        "[N &#124;&#124;&#124;] ||| &#91;a&amp;b&#93; [X] ||| 1 2.718282 ||| 0-0 ||| 1 1 1",
        "[P は] ||| [X] ||| 1 2.718282 |||  ||| 1 1 1",
    }
