import random

import pytest

from f2s._native.rules import TableBuilder
from f2s.errors import UserError
from f2s.rules.table import load_rules, rule_lines, save_rules
from f2s.text.lines import write_lines

RULES = [
    r'NP ( x0:DT NN ( "|||" ) ) ||| "|||" x0 "x0" "@" ||| p=1 egfp=-0.25 ||| 1 2 3 ||| 0-0 0-1',
    r'NP ( x0:DT NN ( "|||" ) ) ||| x0 ||| p=1 ||| 1 2 1 ||| ',
    r'" ( "f-LRB-x-RRB-" "-\LRB-" ) ||| "f(x)" """ "\" "[X]" ||| late=2 ||| 0.5 1 1 ||| 1-3',
    'x0:NP ( "x0:NP" "\u3000\0" ) ||| "<s>" ||| p=1 ||| 1 1 1 ||| 0-0',
]


@pytest.fixture
def binary(tmp_path):
    builder = TableBuilder()
    for rule in RULES:
        builder.read_rule(rule)
    save_rules(builder, tmp_path / "rules.bin")
    return tmp_path / "rules.bin"


def test_text_survives_the_binary_table(binary):
    assert list(rule_lines(load_rules(binary))) == RULES


def test_a_word_is_translatable_only_by_a_rule_of_its_own(tmp_path):
    write_lines(tmp_path / "rules", [RULES[0], 'A ( "a" ) ||| "u" ||| p=1', 'B ( "a" ) ||| "v" ||| p=1'])
    assert load_rules(tmp_path / "rules").translatable_words() == ["a"]


def test_counts_links_and_target_labels_are_optional(tmp_path):
    write_lines(tmp_path / "rules.gz", ['S ( x0:A "b" ) ||| x0:NP "c" @ S ||| p=1', ""])
    assert list(rule_lines(load_rules(tmp_path / "rules.gz"))) == [
        'S ( x0:A "b" ) ||| x0 "c" ||| p=1 ||| 0 0 0 ||| '
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "hello",
        'A ( "a" ||| "b" ||| p=1',
        'A ( ) ||| "b" ||| p=1',
        'A ( a ) ||| "b" ||| p=1',
        "A ( x1:B ) ||| x1 ||| p=1",
        "A ( x0:B ) ||| x0 x0 ||| p=1",
        'A ( x0:B ) ||| "b" ||| p=1',
        'A ( "a" ) ||| "b"',
        'A ( "a" ) ||| "b" ||| p=nan',
        'A ( "a" ) ||| "b" ||| p=1 ||| many',
        'A ( "a" ) ||| "b" ||| p=1 ||| 1 1 1 ||| 0',
    ],
)
def test_a_malformed_rule_names_its_line(tmp_path, rule):
    write_lines(tmp_path / "rules", [RULES[0], rule])
    expected = "links" if rule.count("|||") == 4 else "a rule"
    with pytest.raises(UserError, match=f"rules, line 2: expected {expected} such as"):
        load_rules(tmp_path / "rules")


def test_a_truncated_or_newer_table_says_so(binary):
    data = binary.read_bytes()
    for size in range(0, len(data), 7):
        binary.write_bytes(data[:size])
        with pytest.raises(UserError, match="truncated"):
            load_rules(binary)
    binary.write_bytes(data[:16] + b"\3" + data[17:])
    with pytest.raises(UserError, match=r"version 3, .* newer"):
        load_rules(binary)


def test_damage_is_refused_or_read_without_a_crash(binary):
    data, rng, refused = binary.read_bytes(), random.Random(1), 0
    for _ in range(500):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] = rng.randrange(256)
        binary.write_bytes(damaged)
        try:
            list(rule_lines(load_rules(binary)))
        except UserError:
            refused += 1
    assert refused > 100
