"""Files of weights and of n-best lists, in Travatar's and Moses's forms."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import groupby, islice
from pathlib import Path

from f2s.decode.nbest import NBestList, Weights
from f2s.decode.settings import MAX_NBEST, NBestFormat
from f2s.decode.weights import CONTEXT_WEIGHTS, INITIAL_WEIGHTS
from f2s.errors import UserError, located
from f2s.text.lines import name_of, read_lines, split_tokens, write_lines

MAX_LIST_FEATURES = 1000

# The text may hold ||| as a word, so the columns after it are known by their contents. Further ones are
# passed over: Travatar's -nbest_tree, and Moses's segmentation and word alignment.
_NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_START = r" *+(?P<id>[0-9]{1,9}) \|\|\| ?(?P<text>.*?) \|\|\| "
_TRAVATAR = re.compile(
    rf"{_START}{_NUMBER} \|\|\|(?P<features>(?: ++[^ ]+={_NUMBER}(?![^ ]))*+) *", re.DOTALL
)
_WITH_TREE = re.compile(rf"{_TRAVATAR.pattern} \|\|\|.*", re.DOTALL)
_NAMED = re.compile(r" +\D")
_MOSES = re.compile(
    rf"{_START}(?P<features>[^|=]+= ++[-+.\d][^|]*) \|\|\| {_NUMBER}"
    r"(?: ++\|\|\|(?: ++\d[-=\d]*+)*+){0,2} *",
    re.DOTALL,
)


def read_weights(path: Path) -> dict[str, float]:
    """Read `name=value` for each feature: a line each, or all on one as Travatar's tuner writes them."""
    return parse_weights(enumerate(read_lines(path), 1), path)


def parse_weights(lines: Iterable[tuple[int, str]], path: Path) -> dict[str, float]:
    """Each line comes with its number in the file."""
    weights: dict[str, float] = {}
    for number, line in lines:
        for pair in "=".join(map(str.strip, line.split("="))).split():
            name, _, value = pair.rpartition("=")
            with located(path, number):
                if not name or not re.fullmatch(_NUMBER, value):
                    raise UserError(f"expected a weight such as lm=0.3, but found {line[:80]!r}")
                if name in weights:
                    raise UserError(f"{name} already has a weight")
                weights[name] = _finite(value)
    if not any(weights.values()):
        raise UserError(f"{path}: the weights are all zero")
    return weights


def check_weights(weights: Weights, features: Collection[str], name: object) -> None:
    """Refuse a weight for no feature, which would do nothing. A table or a list may lack a standard one."""
    for unused in sorted(weights.keys() - {*features, *INITIAL_WEIGHTS}):
        if weights[unused]:
            meant = get_close_matches(unused.lower(), features, 1)
            hint = f"did you mean {meant[0]}?" if meant else f"expected some of {', '.join(features)}"
            if part := {"classlm": "--classes", **dict.fromkeys(CONTEXT_WEIGHTS, "--context")}.get(unused):
                hint = f"it needs the folder of {part}"
            raise UserError(f"{name}: there is no feature {unused}: {hint}")
    if not any(map(weights.get, features)):
        raise UserError(f"{name}: no feature has a weight: expected some of {', '.join(features)}")


def write_weights(path: Path | None, weights: Weights) -> None:
    write_lines(path, (f"{name}={float(value)!r}" for name, value in sorted(weights.items())))


def nbest_line(
    sentence: int, text: str, score: float, features: Mapping[str, float], format: NBestFormat
) -> str:
    """Travatar has the score before the features, and leaves out those that are 0. Moses lists them all."""
    if format == "moses":
        values = " ".join(f"{name}= {value:.8g}" for name, value in sorted(features.items()))
        return f"{sentence} ||| {text} ||| {values} ||| {score:.8g}"
    values = " ".join(f"{name}={value:.8g}" for name, value in sorted(features.items()) if value)
    return f"{sentence} ||| {text} ||| {score:.8g} ||| {values}"


def nbest_lines(
    sentence: int, nbest: NBestList, weights: Weights, format: NBestFormat = "travatar"
) -> Iterator[str]:
    for index, (score, values) in enumerate(zip(nbest.scores(weights), nbest.features.tolist(), strict=True)):
        features = dict(zip(nbest.names, values, strict=True))
        yield nbest_line(sentence, " ".join(nbest.hypothesis(index)), score, features, format)


def read_nbest(path: Path | None, encoding: str = "utf-8") -> Iterator[NBestList]:
    """Yield a list for each sentence number from 0 to the file's last, empty for a number with no line.

    Each list names the features that it uses. Moses's `TM0= a b` gives the features TM0_0 and TM0_1.
    """
    name, sentence = name_of(path), 0
    lines = ((number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip())
    for _, group in groupby(lines, lambda row: row[1].partition("|")[0].strip().lstrip("0")):
        own, rows = list(islice(group, MAX_NBEST + 1)), []
        if len(own) > MAX_NBEST:
            raise UserError(f"{name}, line {own[-1][0]}: a list is longer than the limit of {MAX_NBEST:,}")
        for number, line in own:
            with located(name, number):
                found, words, features = _parse_line(line)
                if found < sentence:
                    raise UserError(
                        f"sentence {found} comes after sentence {sentence - 1}: the numbers must not fall"
                    )
            rows.append((words, features))
        yield from (_as_list([]) for _ in range(sentence, found))
        with located(name, number):
            nbest = _as_list(rows)
        yield nbest
        sentence = found + 1


def _parse_line(line: str) -> tuple[int, list[str], dict[str, float]]:
    travatar = _TRAVATAR.fullmatch(line) or _WITH_TREE.fullmatch(line)
    # Moses's last columns can pass for Travatar's features. Those begin with a name, not a digit.
    moses = None if travatar and _NAMED.match(travatar["features"]) else _MOSES.fullmatch(line)
    if match := None if moses else travatar:
        pairs = (feature.rpartition("=") for feature in split_tokens(match["features"]))
        features = {name: _finite(value) for name, _, value in pairs}
    elif match := moses:
        features = {}
        for name, text in re.findall(r"(?<!\S)(\S+)=((?: ++[^\s=]++(?!\S))*)", match["features"]):
            values = [_finite(value) for value in text.split()]
            features |= {name if len(values) == 1 else f"{name}_{i}": value for i, value in enumerate(values)}
    else:
        raise UserError(
            "expected 'number ||| text ||| score ||| name=value ...', or Moses's order of columns"
        )
    return int(match["id"]), split_tokens(match["text"]), features


def _finite(text: str) -> float:
    if not re.fullmatch(_NUMBER, text) or not math.isfinite(value := float(text)):
        raise UserError(f"expected a finite number, but found {text[:80]!r}")
    return value


def _as_list(rows: list[tuple[list[str], dict[str, float]]]) -> NBestList:
    names = sorted({name for _, features in rows for name in features})
    if len(names) > MAX_LIST_FEATURES:
        raise UserError(f"a list has more features than the limit of {MAX_LIST_FEATURES:,}")
    matrix = [[features.get(name, 0.0) for name in names] for _, features in rows]
    return NBestList.of((words for words, _ in rows), names, matrix)
