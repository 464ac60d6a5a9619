"""f2s beside each peer whose built checkout is given: the same input, one thread, CPU seconds."""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

STAGES = {
    "decoding": ["travatar"],
    "parsing": ["egret"],
    "alignment": ["giza", "travatar"],
    "extraction": ["travatar"],
    "mert": ["travatar"],
    "estimation": ["kenlm"],
}
"""Each is a module here, with the peers that it needs."""


def absolute(name: str) -> Path:
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(prog="peers", description=__doc__)
    parser.add_argument("--shared", type=absolute, default="../shared", help="holds data/ and reference/")
    parser.add_argument("--travatar", type=absolute)
    parser.add_argument("--egret", type=absolute)
    parser.add_argument("--giza", type=absolute, help="giza-pp. It is run by Travatar's script")
    parser.add_argument("--kenlm", type=absolute, help="with build/bin/lmplz")
    parser.add_argument("--only", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument(
        "--experiments", nargs="*", type=absolute, default=[], help="folders of f2s train, to decode with too"
    )
    parser.add_argument("--sentences", type=int, default=200, help="of each such experiment's dev set")
    parser.add_argument("--every", type=int, default=8, help="align one KFTT pair in this many")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in options.only:
        if missing := [f"--{peer}" for peer in STAGES[name] if not getattr(options, peer)]:
            print(f"{name}: skipped, for want of {' and '.join(missing)}")
            continue
        with TemporaryDirectory() as folder:
            import_module(name).compare(options, Path(folder))


main()
