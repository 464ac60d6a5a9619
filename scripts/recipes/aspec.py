"""One of the four WAT 2014 systems, from ASPEC as it is distributed. Further options go to f2s train."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.data import Sides
from f2s.experiment.run import claim_folder
from f2s.text.lines import read_lines, write_lines

# For each language beside Japanese: its folder, its training files, and the columns before the text in those
# and in dev and test.
PARTS = {"en": ("ASPEC-JE", ["train-1", "train-2", "train-3"], 3, 2), "zh": ("ASPEC-JC", ["train"], 1, 1)}
BEST_ENGLISH_PAIRS = 2_000_000


def read_pairs(paths: list[Path], skipped: int) -> Iterator[tuple[str, str]]:
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            columns = line.split(" ||| ", skipped + 1)
            if len(columns) != skipped + 2:
                raise UserError(
                    f"{path}, line {number}: expected {skipped + 2} columns with ||| between them"
                )
            yield columns[-2], columns[-1]


def unpack(aspec: Path, other: str, data: Path, sets: tuple[str, ...]) -> None:
    folder, training, training_columns, columns = PARTS[other]
    for name in sets:
        files = [aspec / folder / name / f"{stem}.txt" for stem in (training if name == "train" else [name])]
        pairs = read_pairs(files, training_columns if name == "train" else columns)
        Sides(data / f"{other}-{name}.ja", data / f"{other}-{name}.{other}").write(pairs)


def configuration(src: str, trg: str, other: str) -> Iterator[str]:
    settings = {"src": src, "trg": trg, "dev": f"{other}-dev", "test": f"{other}-test", "out": ".."}
    # ASPEC-JE is sorted by the quality of its pairs. The language model takes all Japanese, from both parts.
    limit = {"limit": BEST_ENGLISH_PAIRS} if other == "en" else {}
    corpora: list[dict[str, object]] = [{"pairs": f"{other}-train", "use": ["rules", "neural"], **limit}]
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

    with claim_folder(arguments.out):
        for part in PARTS if trg == "ja" else [other]:
            unpack(arguments.aspec, part, data, ("train", "dev", "test") if part == other else ("train",))
        write_lines(data / "config.toml", configuration(src, trg, other))
    return subprocess.call([sys.executable, "-m", "f2s", "train", data / "config.toml", *options])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        sys.exit(f"aspec.py: {error}")
