"""One of the four WAT 2014 systems, from ASPEC as it is distributed. Further options go to f2s train."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.run import claim_folder
from f2s.experiment.tokens import Sides
from f2s.text.lines import read_lines, write_lines

# For each language beside Japanese: its folder, its training files, and the columns before the text in those
# and in dev and test.
PARTS = {"en": ("ASPEC-JE", ["train-1", "train-2", "train-3"], 3, 2), "zh": ("ASPEC-JC", ["train"], 1, 1)}
MOST_PAIRS, LEAST_SCORE = 2_000_000, 0.05


def read_rows(paths: list[Path], skipped: int) -> Iterator[list[str]]:
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            columns = line.split(" ||| ", skipped + 1)
            if len(columns) != skipped + 2:
                raise UserError(
                    f"{path}, line {number}: expected {skipped + 2} columns with ||| between them"
                )
            yield columns


def repair_english(text: str) -> str:
    """ASPEC lacks spaces after punctuation, and has the hyphen U+2010."""
    return re.sub(r"(?<=[,):;])(?=[a-zA-Z])", " ", text).replace("\u2010", "-")


def unpack(aspec: Path, other: str, data: Path, sets: tuple[str, ...]) -> int:
    """Return how many pairs, from the start of the training data, are good enough for rules."""
    folder, training, training_columns, columns = PARTS[other]
    files = {
        name: [aspec / folder / name / f"{stem}.txt" for stem in (training if name == "train" else [name])]
        for name in sets
    }
    repair = repair_english if other == "en" else str
    for name, paths in files.items():
        rows = read_rows(paths, training_columns if name == "train" else columns)
        sides = Sides(data / f"{other}-{name}.ja", data / f"{other}-{name}.{other}")
        sides.write((row[-2], repair(row[-1])) for row in rows)
    # ASPEC-JE is sorted by its first column, the score of the sentences' alignment.
    rows = islice(read_rows(files["train"], training_columns), MOST_PAIRS)
    return sum(1 for _ in takewhile(lambda row: other != "en" or float(row[0]) >= LEAST_SCORE, rows))


def configuration(src: str, trg: str, other: str, pairs: int) -> Iterator[str]:
    settings = {"src": src, "trg": trg, "dev": f"{other}-dev", "test": f"{other}-test", "out": ".."}
    # The language model takes all the text: for Japanese, from both parts.
    corpora: list[dict[str, object]] = [
        {"pairs": f"{other}-train", "use": ["rules", "neural"], "limit": pairs}
    ]
    corpora += [
        {"text": f"{part}-train.{trg}", "use": ["lm"]} for part in (PARTS if trg == "ja" else [other])
    ]
    for header, table in [("", settings), *(("\n[[corpora]]", corpus) for corpus in corpora)]:
        yield header
        yield from (f"{key} = {json.dumps(value)}" for key, value in table.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("aspec", type=Path, help="the folder that holds ASPEC-JE and ASPEC-JC")
    parser.add_argument("pair", choices=["ja-en", "en-ja", "ja-zh", "zh-ja"])
    parser.add_argument("out", type=Path)
    arguments, options = parser.parse_known_args()
    src, trg = arguments.pair.split("-")
    other, data = src if trg == "ja" else trg, arguments.out / "data"

    with claim_folder(arguments.out) as folder, folder.writing() as new:
        sizes = {
            part: unpack(
                arguments.aspec, part, new / "data", ("train", "dev", "test") if part == other else ("train",)
            )
            for part in (PARTS if trg == "ja" else [other])
        }
        write_lines(new / "data/config.toml", configuration(src, trg, other, sizes[other]))
    return subprocess.call([sys.executable, "-m", "f2s", "train", data / "config.toml", *options])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        sys.exit(f"aspec.py: {error}")
