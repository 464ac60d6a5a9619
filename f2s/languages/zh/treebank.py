"""Chinese dependencies, with the Chinese Treebank's tags for its particles."""

from f2s.syntax.treebank.conventions import Conventions
from f2s.syntax.treebank.dependencies import Word
from f2s.syntax.treebank.heads_ud import Step, tag_by_class, tag_by_role, ud_tree
from f2s.syntax.treebank.tree import Tree

_COVERBS = frozenset(["由", "以", "在", "从", "对", "用", "于", "向", "与", "自", "按", "通过", "根据"])
_STEPS = {"DEC": Step(11, "CP"), "DEG": Step(11, "DNP"), "DEV": Step(11, "DVP")}


class ChineseConventions(Conventions):
    def phrases(self, words: list[Word], style: str) -> Tree:
        return ud_tree(words, _tag, _STEPS)


def _tag(word: Word, at: int) -> str:
    relation = word.relation.partition(":")[0]
    if word.form == "、":
        return "EC"
    if word.form in ("的", "之", "地", "得") and relation in ("case", "mark"):
        return {"mark:adv": "DEV", "case": "DEG"}.get(word.relation, "DEC")
    if tag := tag_by_role(word, at):
        return tag
    if word.form in _COVERBS and relation in ("advcl", "acl"):
        return "P"
    own = {"VC": "VC", "BB": "BA", "NNB": "M"}
    return own[word.xpos] if word.xpos in own and relation != "cop" else tag_by_class(word)
