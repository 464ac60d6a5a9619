from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from f2s.markup.inline import parse_line, without_tags
from f2s.markup.projection import locate, project, tokens_within
from f2s.markup.runs import render, runs_in, template_of


def texts(line):
    return [run.text.replace("\0", "").strip() for run in runs_in(template_of([parse_line(line)]))]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("私は<b>京都の寺</b>を見た。", ["私は京都の寺を見た。"]),
        ("<p>Select the first row.</p><p>Then<br/>stop</p>", ["Select the first row.", "Then", "stop"]),
        ('Run <code>a b</code> or <i translate="no">c</i> now', ["Run zq_0_ or zq_1_ now"]),
        ("  ## 京都の歴史", ["京都の歴史"]),
        ("1. See [this](https://example.org/a) **new** `x = 1`", ["See this new zq_0_"]),
        ("Copied %d files from %s to %s.", ["Copied zq_0_ files from zq_1_ to zq_2_."]),
        ("{count, plural, one {# file} other {# files}}", ["zq_0_ file", "zq_0_ files"]),
        ("zq_0_ and `a`", ["zq_0_ and zqq_0_"]),
    ],
)
def test_the_decoder_sees_only_text(line, expected):
    assert texts(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "a < b and c > d",
        "Give <filename> or <unk>",
        "f(*args, **kwargs) of *name*",
        "2*3*4 is a[0](x)",
        "50%s of 5 %",
        "__init__ 1.5 [1]",
        ">>> x",
        "-1 is low",
        "{a, b} and %s",
    ],
)
def test_what_is_not_markup_is_text(line):
    assert texts(line) == [line]


def test_training_loses_only_paired_tags():
    assert without_tags("<p>a<b>c</b></p> <s> </s> <x>") == "ac  <s> </s> <x>"


def test_tokens_are_found_though_respelt():
    text = "He isn't ｘ, 3 billion."
    assert [text[slice(*one)] for one in locate(["he", "is", "not", ",", "3,000,000,000", "."], text)][
        :2
    ] == ["He", "is"]
    assert locate(["a", "@-@", "b"], " a-b") == [(1, 2), (2, 3), (3, 4)]


ATOMS = st.sampled_from(["a ", "bb ", "c ", "<x/> ", "<code>k</code> "])
TREES = st.recursive(
    ATOMS,
    lambda inner: st.tuples(st.sampled_from("biu"), st.lists(inner, max_size=3)).map(
        lambda one: f"<{one[0]}>{''.join(one[1])}</{one[0]}>"
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(st.lists(TREES, min_size=1, max_size=4), st.randoms())
def test_any_alignment_gives_the_same_tags_and_nesting(parts, rng):
    def shape(element):
        return element.tag, sorted(shape(child) for child in element)

    template, written = template_of([parse_line(line := "".join(parts))]), {}
    for run in runs_in(template):
        source = run.text.replace("\0", " ").split()
        target = rng.sample(source, len(source))
        links = [(i, j) for i in range(len(source)) for j in range(len(target)) if rng.random() < 0.3]
        written[run] = project(
            run, tokens_within(run.spans, locate(source, run.text)), links, target, " ".join(target)
        )
    before, after = (ElementTree.fromstring(f"<r>{text}</r>") for text in (line, render(template, written)))
    assert shape(after) == shape(before)
    assert sorted("".join(after.itertext()).replace(" ", "")) == sorted(
        "".join(before.itertext()).replace(" ", "")
    )
