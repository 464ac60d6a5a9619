import random
from pathlib import Path

import pytest

from f2s.rules.table import load_rules, rule_lines, save_rules
from f2s.text.lines import write_lines


def rule(source, count, features="p=1"):
    variables = "".join(f"x{at} " for at in range(source.count(":")))
    return f'{source} ||| {variables}"a" ||| {features} ||| {count} {count} 9 ||| 0-0'


def pruned(lines, size, tmp_path):
    write_lines(tmp_path / "rules", lines)
    save_rules(load_rules(tmp_path / "rules").pruned(size), tmp_path / "pruned.bin")
    return set(rule_lines(load_rules(tmp_path / "pruned.bin")))


def test_the_bulkiest_of_the_rules_seen_once_go_first(tmp_path):
    staying = [rule('N ( "b" )', 1), rule('S ( x0:N V ( "c" "d" ) x1:N )', 2), rule('N ( "b" "e" )', 0)]
    going = [rule('N ( "b" "c" )', 1), rule('S ( x0:N V ( "c" ) )', 1), rule('S ( x0:N V ( "c" ) x1:N )', 1)]
    for size in range(8):
        assert pruned(going + staying, size, tmp_path) == {*staying, *going[: max(size - 3, 0)]}


def test_only_probabilities_are_rounded(tmp_path):
    given, kept = "egfp=-0.51 egfl=-7.3 mine=0.001", "egfp=-0.5 egfl=-7.25 mine=0.001"
    assert pruned([rule('N ( "b" )', 1.5, given)], 1, tmp_path) == {rule('N ( "b" )', 1.5, kept)}


def test_a_table_of_version_1_keeps_its_rules_in_the_new_one(tmp_path):
    old = load_rules(Path(__file__).parents[1] / "stored/format-1/rules.bin")
    save_rules(old.pruned(len(old)), tmp_path / "new.bin")
    before, after = (
        sorted(line.split(" ||| ") for line in rule_lines(table))
        for table in (old, load_rules(tmp_path / "new.bin"))
    )
    assert len(before) == 98
    assert [row[:2] + row[3:] for row in before] == [row[:2] + row[3:] for row in after]


@pytest.mark.parametrize("size", [1, 63, 64, 65, 3000])
def test_numbers_of_every_width_survive_packing(tmp_path, size):
    rng, lines = random.Random(size), set()

    def skewed():
        return int(2 ** rng.uniform(0, 15.9)) if rng.random() < 0.2 else rng.randrange(3)

    def tree(depth):
        if depth and rng.random() < depth / 4:
            return f'"s{skewed()}"'
        return f"L{rng.randrange(3)} ( {' '.join(tree(depth + 1) for _ in range(rng.randint(1, 3)))} )"

    while len(lines) < size:
        target = " ".join(f'"t{skewed()}"' for _ in range(rng.randint(1, 5)))
        lines.add(
            f"{tree(0)} ||| {target} ||| egfl={1 + skewed()} ||| {skewed()} 1 2 ||| {skewed()}-{skewed()}"
        )
    write_lines(tmp_path / "rules", sorted(lines))
    assert set(rule_lines(load_rules(tmp_path / "rules"))) == lines
