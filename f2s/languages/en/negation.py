"""The words with which English says no."""

from f2s.meaning.negation import Negation, any_of

NEGATION = Negation(
    plain="(?i:not|n?'t|never|no|cannot|none|nothing|nobody|nowhere|neither|without)",
    implied=any_of(r"""
        [Uu]n(?!der|i[ocfqtv]|til)\w{2,}(?:ed|ble|al|ar|wn|en|ing|y|ss|nt|fe|ir|ous|tain) [Uu]nable [Uu]nless
        [Uu]nlike [Nn]or [Nn]on(?!ce)\w* \w{3,}less i[nm]\w{3,}ble in(?:valid|correct|sufficient|complete)\w*
        inadequate inactive fail\w* lack\w* missing absen\w+ hardly scarcely barely rarely seldom few refus\w+
        den(?:y|ies|ied) forbid\w* prohibit\w* avoid\w* prevent\w* except instead rather disabled dislikes?
        otherwise
    """),
    idioms=any_of(r"""
        \bnot~(?:only|just|merely|least)\b \bor~not\b \bno~(?:matter|doubt|wonder|sooner|less|fewer)\b
        \bno~more~than\b \b[Nn]o~[.,0-9] \b(?:nothing|none|cannot|no~choice)~but\b \bnone~other\b
        \bwhy~(?:do~)?not\b ,~\w+~(?:not~\w+|\w+~not|'t~\w+)~\? \bwithout~(?:fail|doubt)\b
        \b(?:could~|can~?)not~help\b
        (?<![^~])(?:[A-Z]\S*|@-@|(?!(?:a|to|into|also|do|so|you|who)~)\w*[aiuo])~no~
    """),  # The last is a Japanese particle, as in "Fujiwara no Michinaga".
    usual=("not", "no", "do not", "does not", "did not", "is not", "without"),
    invited_by=any_of(
        "must should have has had needs? ought may might maybe perhaps only until before little too"
    ),
)
