import gzip
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from f2s.errors import UserError
from f2s.syntax.treebank import read_treebank, training_trees
from f2s.text.punctuation import unmarked
from f2s.text.tokenizer import Tokenizer

PENN = """( (S (NP-SBJ-1 (NP (PRP I))) (VP (MD ca) (RB n't) (VP (VB see) (NP (-NONE- *T*-1))
    (NP (" ") (JJ well-known) (NN art) (" ")))) (CODE {TEXT:x}) (. .)))
"""


def conllu(words):
    """Each word is form/head, or form/head/relation/UPOS."""
    rows = []
    for number, word in enumerate(words.split(" "), 1):
        form, head, relation, upos = [*word.split("/"), "dep", "_"][:4]
        rows.append(f"{number}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_\n")
    return "# a comment\n" + "".join(rows) + "\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("treebank") / "trees"


@pytest.fixture(scope="module")
def convert(path):
    def run(text, lang, **options):
        path.write_text(text, encoding="utf-8")
        return [tree.to_penn() for tree in read_treebank(path, lang, **options)]

    return run


def check_clean(tree):
    nodes, length = tree.nodes, len(tree.words)
    assert nodes[-1][0] == "ROOT"
    for label, _, _, [(tails, _)] in nodes[length:]:
        assert len(tails) == 1 or min(tails) >= length
        assert len(tails) > 1 or tails[0] < length or nodes[tails[0]][0] != label


def test_penn_trees_are_cleaned(convert):
    assert convert(PENN + "( (S (-NONE- *)))\n", "en", retokenize=False) == [
        "(ROOT (S (NP (PRP I)) (VP (MD ca) (RB n't) (VP (VB see) "
        "(NP (`` \") (JJ well-known) (NN art) ('' \")))) (CODE {TEXT:x}) (. .)))"
    ]


def test_english_trees_take_our_tokens(convert):
    assert convert(PENN, "en") == [
        "(ROOT (S (NP (PRP I)) (VP (MD can) (RB 't) (VP (VB see) "
        "(NP (`` \"@) (ADJP (JJ well) (HYPH @-@) (JJ known)) (NN art) ('' \")))) (. .)))"
    ]


def test_every_third_english_training_tree_keeps_its_tokens(tmp_path):
    path = tmp_path / "trees.gz"
    path.write_bytes(gzip.compress(PENN.encode() * 3))
    assert [tree.words[2] for tree in training_trees([path], "en")] == ["'t", "'t", "n't"]


JAPANESE = {
    "content words as heads": conllu("彼/5 は/1 本/5 を/3 読ん/0 で/5 いる/6 。/5"),
    "last words as heads": conllu("彼/2 は/5 本/4 を/5 読んで/6 いる/7 。/0"),
    "Keyaki": "( (IP-MAT (PP (NP (PRO 彼)) (P は)) (NP-SBJ *) (PP (NP (N 本)) (P を)) (NP-OB1 *を*)"
    " (VB 読ん) (P で) (VB2 いる) (PU 。)))",
}


@pytest.mark.parametrize("scheme", JAPANESE)
def test_japanese_schemes_give_one_tree(convert, scheme):
    assert convert(JAPANESE[scheme], "ja") == [
        "(ROOT (動詞P (動詞P (助詞はP (代名詞 彼) (助詞は は)) (動詞P (助詞をP (名詞 本) (助詞を を)) "
        "(動詞P (動詞 読ん) (助動詞P (助詞て で) (補助動詞 いる))))) (句点 。)))"
    ]


def test_a_copula_comes_between_a_nouns_modifiers_and_its_subject(convert):
    assert convert(conllu("これ/5 は/1 私/5 の/3 本/0 です/5"), "ja") == [
        "(ROOT (助動詞だP (助詞はP (代名詞 これ) (助詞は は)) "
        "(助動詞だP (名詞P (助詞のP (代名詞 私) (助詞の の)) (名詞 本)) (助動詞だ です))))"
    ]


def test_every_second_japanese_training_tree_has_its_endings_split(path):
    path.write_text(conllu("2/2 回/3 言い/0 ませ/3 ん/3 でし/3 た/3") * 2, encoding="utf-8")
    assert [" ".join(tree.words) for tree in training_trees([path], "ja")] == [
        "2 回 言い ませ ん でし た",
        "２ 回 言 い ま せ ん で し た",
    ]


def test_chinese_dependencies_become_phrases_over_our_words(convert):
    words = (
        "他/5/nsubj/PRON 在/3/case/ADP 房间/5/obl/NOUN 里/3/case/ADP 读/0/root/VERB 我/9/nmod/PRON "
        "的/6/case/PART 教科/9/compound/NOUN 书/5/obj/PART 。/5/punct/PUNCT"
    )
    assert convert(conllu(words), "zh") == [
        "(ROOT (IP (NP (PN 他)) (VP (PP (P 在) (LCP (NP (NN 房间)) (LC 里))) "
        "(VP (VV 读) (NP (DNP (NP (PN 我)) (DEG 的)) (NN 教科书)))) (. 。)))"
    ]


def test_other_constituent_trees_keep_their_labels(convert):
    assert convert("(IP (NP (NN 教科) (NN 书)) (VP (VV 我读)))", "zh") == [
        "(ROOT (IP (NP (NN 教科书)) (VP (VV 我) (VV 读))))"
    ]


@st.composite
def dependency_trees(draw):
    forms = [
        "本",
        "教科",
        "书",
        "の",
        "は",
        "を",
        "読ん",
        "で",
        "いる",
        "だ",
        "的",
        "「",
        "」",
        "（",
        "）",
        "、",
        "。",
        ",",
        "-",
        "\u3000",
        "a",
        "1",
        "(",
        "-LRB-",
        "お",
        "さん",
        "また",
    ]
    relations = ["nsubj", "obj", "case", "cc", "conj", "punct", "cop", "compound", "mark", "nmod"]
    order = draw(st.permutations(range(1, draw(st.integers(2, 10)))))
    heads = {word: draw(st.sampled_from(order[:at] or [0])) for at, word in enumerate(order)}
    tags = st.sampled_from(["NOUN", "VERB", "ADP", "PUNCT"])
    return [
        (draw(st.sampled_from(forms)), str(heads[word]), draw(st.sampled_from(relations)), draw(tags))
        for word in sorted(heads)
    ]


@settings(max_examples=300)
@given(dependency_trees(), st.sampled_from(["en", "ja", "zh"]))
def test_any_dependency_tree_keeps_its_words_in_order(path, words, lang):
    path.write_text(conllu(" ".join(map("/".join, words))), encoding="utf-8")
    forms = [word[0] for word in words]
    [gold] = read_treebank(path, lang, retokenize=False)
    assert gold.words == forms
    for tree in [gold, *read_treebank(path, lang)]:
        check_clean(tree)
        assert "".join("".join(map(unmarked, tree.words)).split()) == "".join(forms).replace("\u3000", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a))\n(S (NN b)\n(S (NN c))\n", "line 2: .*not closed"),
        ("(S (NN a) b)\n", "line 1: expected a tag over each word"),
        ("(A (B " * 600 + "(NN a)" + "))" * 600, "line 1: .*too deep"),
        ("Plain text.\n", "line 1: expected a CoNLL-U row"),
        (conllu("a/0 b/x"), "line 3: expected a CoNLL-U row"),
        (conllu("a/2 b/1"), "line 2: expected the HEAD"),
        (conllu("a/0 b/7"), "line 2: expected the HEAD"),
    ],
    ids=range(7),
)
def test_malformed_treebanks_are_refused(convert, text, message):
    with pytest.raises(UserError, match=f"trees, {message}"):
        convert(text, "en")


@pytest.mark.parametrize("name", ["en_masc", "en_craft", "ja_gsd", "ja_wac", "ja_keyaki", "zh_gsdsimp"])
def test_real_treebanks_are_clean_and_agree_with_the_tokeniser(shared, name):
    [path] = (shared / "data" / "treebanks").glob(f"{name}.dev.*")
    tokenizer = Tokenizer(name[:2])
    trees = list(islice(read_treebank(path, tokenizer.lang), 300))
    for tree in trees:
        check_clean(tree)
    same = sum(tokenizer.tokenize(tokenizer.detokenize(tree.words)) == tree.words for tree in trees)
    assert same > 0.9 * len(trees)


def test_a_control_character_in_a_japanese_word_is_harmless(convert):
    assert convert(conllu("日\0本/0"), "ja", retokenize=False) == ["(ROOT (名詞 日\0本))"]


def test_the_penn_treebanks_escapes_and_undecided_labels(tmp_path):
    (tmp_path / "trees").write_text(r"( (S (NP-SBJ (CD 1\/2)) (VP (VBD|VBN went) (ADVP|PRT (RB up)))))")
    (tree,) = read_treebank(tmp_path / "trees", "en", retokenize=False)
    assert tree.to_penn() == "(ROOT (S (NP (CD 1/2)) (VP (VBD went) (ADVP (RB up)))))"


def test_any_languages_treebank_gets_our_tokens(tmp_path):
    rows = [
        "1 L' DET 2 det SpaceAfter=No",
        "2 ami NOUN 3 nsubj _",
        "3 parle VERB 0 root _",
        "4-5 au _ _ _ _",
        "4 à ADP 6 case _",
        "5 le DET 6 det _",
        "6 sous-préfet NOUN 3 obl SpaceAfter=No",
        "7 . PUNCT 3 punct _",
    ]
    template = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t{}\n"
    (tmp_path / "fr.conllu").write_text("".join(template.format(*row.split()) for row in rows))
    (tree,) = read_treebank(tmp_path / "fr.conllu", "fr")
    assert tree.words == Tokenizer("fr").tokenize("L'ami parle au sous-préfet.")
    assert ("PP", 3, 7) in [node[:3] for node in tree.nodes]
