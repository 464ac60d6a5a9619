"""The CPU seconds of each command on one thread, on a small and a large part of the software manuals.

Each runs in a process of its own. On the small part it is also called twice in this one. The second
call leaves out starting Python and importing, as a program that uses f2s would.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from f2s.cli import build_app
from f2s.text.lines import read_lines, write_lines

PAIR, ONE = "--src ja --trg en", "--threads 1"
SYSTEM = "--rules rules.bin --lm lm.bin --pop-limit 500"
COMMANDS = {
    "clean": f"clean raw.ja raw.en {PAIR} -o clean.ja clean.en {ONE}",
    "tokenize, ja": f"tokenize --lang ja -i raw.ja -o tokens.ja {ONE}",
    "tokenize, en": f"tokenize --lang en -i raw.en -o train.en {ONE}",
    "detokenize": "detokenize --lang en -i train.en -o text.en",
    "train-truecaser": "train-truecaser train.en -o truecaser",
    "train-orthography": "train-orthography raw.en --lang xx -o orthography",
    "preprocess": f"preprocess {PAIR} -i tokens.ja -o train.ja",
    "parse": f"parse --lang ja --tokenized -i train.ja -o trees {ONE}",
    "align": f"align train.ja train.en --languages ja en --save aligner -o links {ONE}",
    "score-links": "score-links links --gold links",
    "lm train": "lm train train.en -o lm.bin",
    "lm interpolate": "lm interpolate train.en text.en --dev train.en -o mixed.bin",
    "lm classes": "lm classes train.en -o classes",
    "extract": f"extract trees train.en links --languages ja en -o rules.bin {ONE}",
    "convert-rules": "convert-rules rules.bin -o rules.txt",
    "train-context": f"train-context train.ja train.en links --passes 1 -o context {ONE}",
    "train-unknown": f"train-unknown train.ja train.en links {PAIR} -o unknown",
    "postprocess": f"postprocess {PAIR} -i train.en -o finished.en",
    "tune *": f"tune {SYSTEM} -i few.trees --ref few.train.en -o weights {ONE}",
    "decode *": f"decode {SYSTEM} --weights weights -i few.trees -o decoded {ONE}",
    "assemble": f"assemble {PAIR} --rules rules.bin --lm lm.bin --weights weights --unknown unknown -o model",
    "translate *": f"translate model -i few.raw.ja -o translated {ONE}",
    "update *": f"update model --pairs few.pairs.tsv -o updated {ONE}",
    "pack": f"pack model -o pack {ONE}",
    "score": f"score text.en --ref raw.en --lang en {ONE}",
    "compare": f"compare text.en train.en --ref raw.en --src raw.ja --lang en -o compared {ONE}",
    "sheet": "sheet raw.ja text.en train.en -o sheet.csv --key key",
}
"""Those with a star take a twentieth of the lines."""


def prepared(command: str, size: int) -> list[str]:
    for name in command.split():
        if name in ("sheet.csv", "key"):  # Those are never overwritten.
            Path(name).unlink(missing_ok=True)
        if name.startswith("few."):
            write_lines(Path(name), islice(read_lines(Path(name[4:])), size // 20))
    return command.split()


def in_a_process(arguments: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    if (done := subprocess.run([sys.executable, "-m", "f2s", *arguments], capture_output=True)).returncode:
        sys.exit(f"{arguments[0]} failed: {done.stderr.decode()[-1000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def called(arguments: list[str]) -> float:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        start = time.process_time()
        build_app(arguments[0])(arguments, standalone_mode=False)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/")
    parser.add_argument("--sizes", type=int, nargs=2, default=[200, 20_000], help="in pairs")
    options = parser.parse_args()
    texts = [list(read_lines(options.shared / f"data/softdocs/train.{lang}.xz")) for lang in ("ja", "en")]
    rows = {name: [name] for name in COMMANDS}
    for size, timers in zip(options.sizes, ([in_a_process, called, called], [in_a_process]), strict=True):
        with TemporaryDirectory() as folder, chdir(folder):
            write_lines(Path("raw.ja"), texts[0][:size])
            write_lines(Path("raw.en"), texts[1][:size])
            write_lines(Path("pairs.tsv"), map("\t".join, islice(zip(*texts, strict=True), size, None)))
            for name, command in COMMANDS.items():
                rows[name] += [timer(prepared(command, size)) for timer in timers]
    print(tabulate(rows.values(), ["", "Small", "Called", "Called again", "Large"], floatfmt=".2f"))


main()
