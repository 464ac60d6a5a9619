"""A Travatar tree-to-string model, from its travatar.ini."""

from pathlib import Path

from f2s.decode.files import parse_weights
from f2s.decode.settings import SearchSettings
from f2s.errors import UserError, located
from f2s.text.lines import read_lines
from f2s.translate.model import InputFormat, Model

_SUPPORTED = {
    "binarize": ("right", "rightrp"),
    "in_format": ("penn", "egret"),
    "tm_storage": ("marisa", "hash"),
    "trg_factors": ("1",),
    "all_unk": ("false",),
    "delete_unknown": ("false",),
    "consider_trg": ("false",),
}
"""The settings that change a translation, and the values with which f2s does the same. The first is usual."""


def open_travatar(path: Path) -> Model:
    sections = _read_sections(path)
    values = {name: " ".join(text for _, text in lines) for name, lines in sections.items()}
    with located(path):
        for name in ("tm_file", "lm_file", "weight_vals"):
            if not values.get(name):
                raise UserError(f"[{name}] is missing: expected a travatar.ini, or else a model's folder")
        for name, allowed in _SUPPORTED.items():
            if values.get(name, allowed[0]) not in allowed:
                raise UserError(
                    f"[{name}] is {values[name]}, but f2s decodes only with {' or '.join(allowed)}"
                )
        rules, lm = (_find(path.parent, name, values[name]) for name in ("tm_file", "lm_file"))
        search = SearchSettings.from_user({name: values[name] for name in {"pop_limit"} & values.keys()})
    weights = parse_weights(sections["weight_vals"], path)
    input: InputFormat = "egret" if values.get("in_format") == "egret" else "penn"
    return Model(
        path, rules, lm, weights, search, input, "rightrp" if values.get("binarize") == "rightrp" else "right"
    )


def _read_sections(path: Path) -> dict[str, list[tuple[int, str]]]:
    """Each [name]'s lines, with their numbers."""
    sections: dict[str, list[tuple[int, str]]] = {}
    lines = None
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if line.startswith("[") and line.endswith("]"):
            lines = sections[line[1:-1]] = []
        elif line and not line.startswith("#"):
            if lines is None:
                raise UserError(
                    f"{path}, line {number}: expected a travatar.ini, which starts with a [name], "
                    "or else a model's folder"
                )
            lines.append((number, line))
    return sections


def _find(folder: Path, name: str, value: str) -> Path:
    """Travatar reads a relative path from where it is run. The ini file's own folder is tried first."""
    for path in (folder / value, Path(value)):
        if path.is_file():
            return path
    raise UserError(
        f"[{name}] names {value}, which is not there: expected one file, without options after a |"
    )
