"""Head rules that turn Japanese dependencies into binary trees in which particles head their phrases.

Treebanks disagree on tags and on the arcs inside a bunsetsu (content words and the function words after
them), but agree on which bunsetsu modifies which. Only those arcs are kept; the rest follows from UniDic:

    [[彼 は] [[[[私 の] 本] を] [読ん [で [い ない]]]]] 。

A predicate joins its auxiliaries before its arguments, so that the group can be translated as a whole and the
arguments moved around it. A noun joins its modifiers before its particles or its copula.
"""

from dataclasses import dataclass
from functools import reduce

from f2s.languages.ja.tags import Morpheme, split_ending, tag_japanese
from f2s.syntax.treebank.dependencies import Word
from f2s.syntax.treebank.tree import Tree, punctuation_tag

_NOMINAL = frozenset(["名詞", "代名詞", "数詞", "形状詞", "接頭辞", "接尾辞"])
_CONTENT = _NOMINAL | {"動詞", "形容詞", "副詞", "連体詞", "接続詞", "感動詞"}
_PUNCTUATION = frozenset(["句点", "読点", "記号", "括弧開", "括弧閉"])
_ASIDE = "括弧P"
_PHRASES = dict.fromkeys(["代名詞", "数詞", "接頭辞", "接尾辞", "準体助詞", "連体詞", *_PUNCTUATION], "名詞P")
_PHRASES |= {"接続詞": "副詞P", "感動詞": "副詞P", "助詞や": "助詞P"}
_WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
_ADNOMINAL = frozenset(["助詞の", "助詞や", "連体詞", "記号", "名詞", "数詞", "代名詞", "接尾辞"])


@dataclass(slots=True)
class _Unit:
    """A word, or all that stands between a pair of brackets."""

    trees: list[Tree]
    """Several for a word that has its endings split off."""
    tag: str
    begin: int
    end: int
    word: Morpheme | None = None


@dataclass(slots=True)
class _Phrase:
    tree: Tree
    adnominal: bool
    head: int
    """The number of the bunsetsu that it modifies."""


def japanese_tree(words: list[Word], *, kytea: bool = False) -> Tree:
    """With `kytea`, inflection endings are words and digits are full-width, as in that tool's output."""
    heads = [word.head for word in words]
    levels: list[list[_Unit]] = [[]]
    for at, word in enumerate(tag_japanese([word.form for word in words])):
        stem, *endings = split_ending(word) if kytea else [word.form]
        stem = stem.translate(_WIDE_DIGITS) if kytea else stem
        leaves = [Tree(word.tag, word=stem), *(Tree("語尾", word=ending) for ending in endings)]
        if word.tag == "括弧開":
            levels.append([])
        levels[-1].append(_Unit(leaves, word.tag, at, at + 1, word))
        if word.tag == "括弧閉" and len(levels) > 1:
            bracketed = _bracketed(levels.pop(), heads)
            levels[-1].append(bracketed)
    return Tree("ROOT", [_sentence([unit for level in levels for unit in level], heads)])


def _bracketed(units: list[_Unit], heads: list[int]) -> _Unit:
    """A quotation acts as a noun, and an aside in round brackets clings to the word before it."""
    opener, *inside, closer = units
    label = _ASIDE if punctuation_tag(opener.trees[0].word) == "-LRB-" else "名詞P"
    rest = Tree("括弧閉P", [_sentence(inside, heads), *closer.trees]) if inside else closer.trees[0]
    tree = Tree(label, [*opener.trees, rest])
    return _Unit([tree], _ASIDE if label == _ASIDE else "名詞", opener.begin, closer.end)


def _sentence(units: list[_Unit], heads: list[int]) -> Tree:
    chunks = _bunsetsu(units, heads)
    stack: list[_Phrase] = []
    for number, (chunk, head) in enumerate(zip(chunks, _bunsetsu_heads(chunks, heads), strict=True)):
        # A phrase that is under one with a later head waits for that head, so that no arcs cross.
        modifiers = []
        while stack and (stack[-1].head <= number or number == len(chunks) - 1):
            modifiers.append(stack.pop())
        stack.append(_Phrase(_phrase(chunk, modifiers), _is_adnominal(chunk), head))
    return stack[0].tree


def _bunsetsu(units: list[_Unit], heads: list[int]) -> list[list[_Unit]]:
    chunks = [[units[0]]]
    for at, unit in enumerate(units[1:], 1):
        before = next((other for other in reversed(chunks[-1]) if other.tag != _ASIDE), None)
        if before is None or before.tag == "括弧開":
            starts = before is None and unit.tag in _CONTENT
        elif unit.tag not in _CONTENT:
            starts = unit.tag == "括弧開" or (before.tag in ("句点", "読点") and unit.tag == _ASIDE)
        elif before.tag == "接頭辞" or (unit.tag == "接尾辞" and before.tag in _CONTENT):
            starts = False
        elif before.tag in _NOMINAL and unit.tag in _NOMINAL:
            end = next((other.begin for other in units[at:] if other.tag not in _NOMINAL), units[-1].end)
            starts = heads[before.end - 1] >= end
        else:
            starts = True
        if starts:
            chunks.append([])
        chunks[-1].append(unit)
    return chunks


def _bunsetsu_heads(chunks: list[list[_Unit]], heads: list[int]) -> list[int]:
    """For each bunsetsu, the number of a later one that it modifies."""
    numbers = {
        at: number for number, chunk in enumerate(chunks) for at in range(chunk[0].begin, chunk[-1].end)
    }
    result: list[int] = []
    for number, chunk in enumerate(chunks):
        words = [at for unit in chunk if unit.tag not in _PUNCTUATION for at in range(unit.begin, unit.end)]
        marks = [unit.begin for unit in chunk if unit.tag in _PUNCTUATION]
        targets = [numbers.get(heads[at], len(chunks)) for at in marks + words]
        later = [target for target in targets if target > number]
        result.append(later[-1] if later else number + 1)
        if not later and min(targets) < number:
            # It depends on an earlier bunsetsu, as ついて does in 本について. Turn that arc round.
            earlier = min(targets)
            while result[earlier] < number:
                earlier = result[earlier]
            result[number], result[earlier] = max(result[earlier], number + 1), number
    return result


def _is_adnominal(chunk: list[_Unit]) -> bool:
    last = next((unit for unit in reversed(chunk) if unit.tag not in ("読点", _ASIDE)), chunk[-1])
    inflection = last.word.inflection if last.word else ""
    return last.tag in _ADNOMINAL or inflection.startswith(("連体形", "終止形"))


def _phrase(chunk: list[_Unit], modifiers: list[_Phrase]) -> Tree:
    """A bunsetsu with the phrases that modify it, which are given nearest first."""
    start = 1
    while start < len(chunk) and (chunk[start].tag in _CONTENT or chunk[start].tag == _ASIDE):
        start += 1
    end = _end_of_predicate(chunk, start)
    *others, last = chunk[:start]
    tail = [tree for unit in chunk[start:end] for tree in unit.trees]
    if last.tag in ("動詞", "形容詞"):
        tree, tail = _compound([*others, _Unit(last.trees[:1], last.tag, 0, 0)]), last.trees[1:] + tail
    else:
        tree = _compound(chunk[:start])
    label = _label(tree)
    if tail and label not in ("動詞P", "形容詞P"):
        is_light_verb = tail[0].label == "補助動詞"
        while modifiers and modifiers[0].adnominal and not is_light_verb:
            tree = Tree(_label(tree), [modifiers.pop(0).tree, tree])
        label = "動詞P" if is_light_verb else "助動詞だP"
    if tail:
        tree = Tree(label, [tree, _auxiliaries(tail)])
    for modifier in modifiers:
        tree = Tree(_label(tree), [modifier.tree, tree])
    for leaf in (leaf for unit in chunk[end:] for leaf in unit.trees):
        heads = "助詞" in leaf.label
        tree = Tree(_label(leaf if heads else tree), [tree, leaf])
    return tree


def _end_of_predicate(chunk: list[_Unit], start: int) -> int:
    """Where the auxiliaries from `start` end. Particles that lead on to an auxiliary verb count as such."""
    end = start
    for at, unit in enumerate(chunk[start:], start):
        if unit.tag in _PUNCTUATION or unit.tag in ("準体助詞", "接続助詞", "終助詞"):
            break
        if unit.tag == "補助動詞" or (unit.tag.startswith("助動詞") and at == end):
            end = at + 1
    return end


def _auxiliaries(leaves: list[Tree]) -> Tree:
    tree = leaves[-1]
    for leaf in reversed(leaves[:-1]):
        tree = Tree("語尾P" if leaf.label == "語尾" else "助動詞P", [leaf, tree])
    return tree


def _compound(units: list[_Unit]) -> Tree:
    """Affixes and counters join their stems first. Dates then branch to the right, all else to the left."""
    stems: list[list[_Unit]] = []
    for unit in units:
        before = stems[-1][-1].tag if stems else ""
        if before in ("接頭辞", "数詞") or (before and unit.tag == "接尾辞"):
            stems[-1].append(unit)
        else:
            stems.append([unit])
    trees = [reduce(_join, (tree for unit in stem for tree in unit.trees)) for stem in stems]
    for at in reversed(range(1, len(stems))):
        if stems[at][0].tag == stems[at - 1][0].tag == "数詞":
            trees[at - 1 : at + 1] = [_join(trees[at - 1], trees[at])]
    return reduce(_join, trees)


def _join(left: Tree, right: Tree) -> Tree:
    return Tree(_label(left if right.label in (_ASIDE, "語尾") else right), [left, right])


def _label(head: Tree) -> str:
    """The label of a phrase that grows from this tree."""
    if head.children:
        return "名詞P" if head.label == _ASIDE else head.label
    if head.label.startswith("助動詞") or head.label == "補助動詞":
        return "動詞P"
    return _PHRASES.get(head.label, f"{head.label}P")
