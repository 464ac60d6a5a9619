"""The words with which each language says no."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate


def _any(alternatives: str) -> str:
    """A pattern from alternatives with white space between them. In one, `~` is the space between tokens."""
    return f"(?:{'|'.join(alternatives.split()).replace('~', ' ')})"


@dataclass(frozen=True)
class Negation:
    """Patterns over tokens that are joined by spaces."""

    plain: str
    """A token that negates."""
    implied: str
    """A token that holds a negation of its own, or that another language often says with one."""
    idioms: str
    """Phrases whose plain negation another language may well do without."""
    usual: tuple[str, ...]
    """What a negation is written as where no rule translates it."""
    invited_by: str = "(?!)"
    """Words that are no negation, but whose translations often have one, as "must" has in Japanese."""
    in_pieces: tuple[str, ...] = ()
    """Plain negations, as other segmenters cut them. The first piece counts."""
    begins: str = "(?!)"
    """A token that a plain one always follows."""


_ENGLISH = Negation(
    plain="(?i:not|n?'t|never|no|cannot|none|nothing|nobody|nowhere|neither|without)",
    implied=_any(r"""
        [Uu]n(?!der|i[ocfqtv]|til)\w{2,}(?:ed|ble|al|ar|wn|en|ing|y|ss|nt|fe|ir|ous|tain) [Uu]nable [Uu]nless
        [Uu]nlike [Nn]or [Nn]on(?!ce)\w* \w{3,}less i[nm]\w{3,}ble in(?:valid|correct|sufficient|complete)\w*
        inadequate inactive fail\w* lack\w* missing absen\w+ hardly scarcely barely rarely seldom few refus\w+
        den(?:y|ies|ied) forbid\w* prohibit\w* avoid\w* prevent\w* except instead rather disabled dislikes?
        otherwise
    """),
    idioms=_any(r"""
        \bnot~(?:only|just|merely|least)\b \bor~not\b \bno~(?:matter|doubt|wonder|sooner|less|fewer)\b
        \bno~more~than\b \b[Nn]o~[.,0-9] \b(?:nothing|none|cannot|no~choice)~but\b \bnone~other\b
        \bwhy~(?:do~)?not\b ,~\w+~(?:not~\w+|\w+~not|'t~\w+)~\? \bwithout~(?:fail|doubt)\b
        \b(?:could~|can~?)not~help\b \bnot~(?:\S+~){0,8}until\b
        (?<![^~])(?:[A-Z]\S*|@-@|(?!(?:to|into|also|do|so|you|who)~)\w*[aiuo])~no~
    """),  # The last is a Japanese particle, as in "Fujiwara no Michinaga".
    usual=("not", "no", "do not", "does not", "did not", "is not", "without"),
    invited_by=_any(
        "must should have has had needs? ought may might maybe perhaps only until before little too"
    ),
)

_NAI = "(?:ま~?せ~ん|な~?(?:い|かっ|く)|ぬ|ず)"
_JAPANESE = Negation(
    plain=_any("[な無](?:い|かっ|く|けれ|し) ず ぬ (?<=ませ~)ん なき ざる まい ねえ"),
    implied=_any(r"""
        [不非未無](?!常|来|論|動|思議)\w* 否\w* 以外 代わり 防[ぐぎ] 避け\w* 除[いきく] 禁[止じ]\w*
        いいえ いや かね にく[いくか]\w? がた[いく] 難[いく] [な無]くな\w+
        (?:少な|すくな|もったいな|つまらな)[いくか]\w?
        だめ ダメ 駄目 なきゃ なくちゃ
    """),
    idioms=_any(rf"""
        (?:な~?けれ~ば|な~?く~て~?[はも]|ない~と|ね~ば|なきゃ)~(?:な~?[らり]|い~?け|いい|よい)~?{_NAI}?
        かも?~?も?~(?:しれ|知~?れ)~{_NAI} (?:だけ|ばかり|のみ)~(?:で|じゃ|なら)~(?:は~)?{_NAI}
        しか~(?:\S+~){{0,6}}?{_NAI} に~も?~?(?:かかわら|関わら|拘わ?ら)~ず
        (?:違い|ちがい|相違|間違い)~(?:あ~?り~)?{_NAI}
        に~(?:過ぎ|すぎ|他~なら|ほか~なら)~{_NAI} ざる~を~(?:得|え)~{_NAI} すみ~{_NAI}
        {_NAI}~(?:た~)?(?:の~)?(?:でしょう~|だろう~)?か(?![^~]|~[らっ]) 申し訳~(?:あ~?り~|ござい~)?{_NAI}
        (?<![^~])(?:間|ま|程|ほど|言う~まで)~も~{_NAI} (?:問わ|絶え|思わ|残ら|少なから|やむ~を~得)~{_NAI}
        (?:何|なん)~と~な~?く
    """),
    usual=("ない", "ませ ん", "なかっ た", "ず", "なし"),
    in_pieces=("な い", "な かっ", "な く", "な けれ", "無 い", "無 かっ", "無 く", "ま せ"),
    begins="ませ",
)

_CHINESE = Negation(
    plain=_any(r"""
        (?:并|从|绝|决|毫|尚|还|永|也|都|就|而|从来|永远)?(?:不|没有?|未|无)
        (?:不[太可能会予]|无法|没有|尚未)\w*
        不[是要再应得必用想愿够到了在知敢该需曾大好行算让肯许准含带具对像]
        不(?:应该|愿意|知道|需要|存在|支持|允许|包含|包括|足以) 无[需须人] 未[能曾必] [并绝而]非
        没[能法人] 没什么 [切请]?勿 [找看做听想得达用]不[到见出了起]
    """),
    implied=_any(r"""
        (?!非常|未来|不[过断少久错管论仅但]|无[论数]|差不多|对不起|南非|非洲|是否|能否)\w*[不没无未非勿否]\w*
        别 禁止 难以 缺[乏少] 拒绝
    """),
    idioms=_any(r"(\w)~[不没]~\1 不~得~不 不~[仅只但光] 无~[论比]"),
    usual=("不", "没有", "未"),
    invited_by=_any(
        "很少 防止 避免 只[有能]? 仅 必?须 应[该当]? 需要 [也或]许 可能 才 不[仅但管论] 无论 是否"
    ),
)

NEGATIONS = {"en": _ENGLISH, "ja": _JAPANESE, "zh": _CHINESE}


def negations(tokens: Sequence[str], lang: str) -> dict[int, bool]:
    """The tokens whose translation may have a negation, and for each whether it must."""
    words, idioms = _patterns(lang)
    text = " ".join(tokens)
    if not (matches := list(words.finditer(text))):
        return {}
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    places = {start: at for at, start in enumerate(starts)}
    idiomatic = {start for match in idioms.finditer(text) for start in range(*match.span())}
    return {places[one.start()]: bool(one["plain"]) and one.start() not in idiomatic for one in matches}


@cache
def _patterns(lang: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    own = NEGATIONS[lang]
    pieces = (f"{first}(?= {second}(?![^ ]))" for first, second in map(str.split, own.in_pieces))
    plain = "|".join([own.plain, *pieces])
    return (
        re.compile(f"(?<![^ ])(?:(?P<plain>{plain})|{own.implied}|{own.invited_by})(?![^ ])"),
        re.compile(own.idioms),
    )
