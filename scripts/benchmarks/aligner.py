"""Alignment error and CPU time on KFTT's gold links, for f2s and for any other aligner, from the same files.

The corpus is the gold pairs as they are, then a share of KFTT's training pairs with 1 to 80 tokens a side:
Japanese split by fugashi, and English lower-cased and split by sacremoses.
"""

import argparse
import shlex
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from fugashi import Tagger
from peers.timing import F2S, timed
from sacremoses import MosesTokenizer

from f2s.align.links import Link, accuracy, parse_links
from f2s.text.lines import read_lines, write_lines


def training_pairs(folder: Path, every: int) -> list[tuple[str, str]]:
    tagger, moses = Tagger("-Owakati"), MosesTokenizer("en")
    raw = zip(read_lines(folder / "train.ja.xz"), read_lines(folder / "train.en.xz"), strict=True)
    pairs = []
    for ja, en in islice(raw, 0, None, every):
        source, target = tagger.parse(ja).split(), moses.tokenize(en.lower(), escape=False)
        if 1 <= len(source) <= 80 and 1 <= len(target) <= 80:
            pairs.append((" ".join(source), " ".join(target)))
    return pairs


def write_corpus(data: Path, split: str, every: int, folder: Path) -> tuple[list[list[Link]], int]:
    """Write corpus.ja and corpus.en. Return the gold links of their first pairs, and the number of pairs."""
    ja, en, gold = (
        list(read_lines(data / f"alignments/kftt.{split}.{name}")) for name in ("ja", "en", "align")
    )
    pairs = training_pairs(data / "kftt", every)
    write_lines(folder / "corpus.ja", ja + [source for source, _ in pairs])
    write_lines(folder / "corpus.en", en + [target for _, target in pairs])
    return list(map(parse_links, gold)), len(gold) + len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/")
    parser.add_argument("--gold", choices=["dev", "test"], default="test", help="choose settings on dev")
    parser.add_argument("--every", type=int, default=8, help="take one training pair in this many")
    parser.add_argument(
        "--peer", action="append", default=[], help="a command that takes SRC TRG and prints Pharaoh links"
    )
    arguments = parser.parse_args()
    commands = {
        "f2s": [*F2S, "align", "--threads", "1"],
        "f2s, supervised": [*F2S, "align-supervised", "--src", "ja", "--trg", "en", "--threads", "1"],
    }
    commands |= {peer: shlex.split(peer) for peer in arguments.peer}

    with TemporaryDirectory() as folder:
        gold, pairs = write_corpus(arguments.shared / "data", arguments.gold, arguments.every, Path(folder))
        files = Path(folder, "corpus.ja"), Path(folder, "corpus.en")
        print(f"{pairs:,} pairs, {len(gold):,} of them with gold links")
        print(f"{'AER':>6}{'precision':>11}{'recall':>8}{'CPU seconds':>13}")
        for title, command in commands.items():
            seconds = timed(*command, *files, folder=Path(), stdout=str(links := Path(folder, "links")))
            found = accuracy(map(parse_links, islice(read_lines(links), len(gold))), gold)
            print(
                f"{found.aer:6.1f}{found.precision:11.1f}{found.recall:8.1f}{seconds:13.1f}  {title}",
                flush=True,
            )


if __name__ == "__main__":
    main()
