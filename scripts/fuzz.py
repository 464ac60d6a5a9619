"""Fuzz one of our own parsers. Any exception but UserError is a finding, and so is a failed round trip.

scripts/sanitised scripts/fuzz.py TARGET [libFuzzer's options]
"""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
import numpy as np

from f2s._native.rules import RuleShard

with atheris.instrument_imports(include=["f2s"], exclude=["f2s._native"]):
    from f2s.align.links import format_links, read_links
    from f2s.decode.decoder import Decoder
    from f2s.decode.files import nbest_lines, read_nbest
    from f2s.decode.settings import SearchSettings
    from f2s.decode.weights import INITIAL_WEIGHTS
    from f2s.errors import UserError
    from f2s.lm.estimate import train_lm
    from f2s.rules.table import convert_rules, load_rules, rule_lines
    from f2s.syntax.forests import Forest, read_forests, write_forests
    from f2s.syntax.parser import Parser
    from f2s.syntax.parser.grammar import GRAMMAR_FILE, save_grammar
    from f2s.syntax.parser.training import train_grammar
    from f2s.syntax.settings import GrammarSettings
    from f2s.text.lines import write_lines

TREE = "(ROOT (S (NP (DT the) (NN -LRB-)) (VP (VB saw) (NP (NN it))) (. .)))"
RULES = """NP ( x0:DT NN ( "-LRB-" ) ) ||| x0 "a" ||| p=1 egfl=-0.5 ||| 1 2 3 ||| 0-0
VP ( VB ( "saw" ) x0:NP ) ||| x0 "b" "c" @ VP ||| w=2 fgel=-1e-3
S ( x0:NP S' ( x1:VP . ( "." ) ) ) ||| x1 x0 ||| p=1
* ( "it" ) ||| "c" ||| backoff=1
"""
EGRET_GRAMMAR = """ROOT_0 -> S^g_0 1.0
S^g_0 -> @S^g_0 N_0 1.0
@S^g_0 -> N_0 V_0 0.75
@S^g_0 -> N_0 N_0 2.5E-1
~N UNK [0.5]
N the [0.1]
V saw [0.2]
~ROOT_0 -> S^g_1 1.0
S^g_1 -> @S^g_0 N_1 1.0
@S^g_0 -> N_0 V_0 0.5
~N UNK [0.5, 0.25]
V saw [0.2]
"""
NBEST = "0 ||| a ||| b ||| -1.5 ||| lm=-2 w=1e1\n2 ||| c ||| TM0= 1 -2 LM= .5 ||| -3 ||| 0-0\n"


class Targets:
    """Each target reads the file `input`, and fuzzing starts from its seed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.input, self.copy = folder, folder / "input", folder / "copy"
        self.tree, self.lm = Forest.from_penn(TREE), folder / "lm.bin"
        train_lm(["a b c", "c a"], self.lm)
        (folder / "rules").write_text(RULES)
        convert_rules(folder / "rules", folder / "seed.bin")
        self.decoder = self._decoder(folder / "seed.bin")
        save_grammar(train_grammar([self.tree] * 9, "en", GrammarSettings(cycles=1, grammars=2)), folder, {})
        self.arrays = dict(np.load(folder / GRAMMAR_FILE))
        write_forests(self.copy, [self.tree, Forest.flat(["x"])], "egret")
        self.seeds = {
            "trees": f"{TREE}\n(())\n".encode(),
            "forests": self.copy.read_bytes().replace(b"ROOT[", b"S[0,4] => ROOT[0,4] ||| -1\nROOT[", 1),
            "rules": RULES.encode(),
            "links": b"0-0 2-1\t4-2\n\n",
            "nbest": NBEST.encode(),
            "egret_grammar": EGRET_GRAMMAR.encode(),
            "grammar": b"".join(array.tobytes() for array in self.arrays.values()),
            "table": (folder / "seed.bin").read_bytes(),
        }

    def _decoder(self, rules: Path) -> Decoder:
        return Decoder(rules, self.lm, SearchSettings(pop_limit=20))

    def _decode(self, decoder: Decoder, forest: Forest) -> None:
        decoder.decode(decoder.match([forest]), INITIAL_WEIGHTS, 3)

    def _parse(self, folder: Path) -> None:
        parser = Parser.load(folder)
        for forests in (False, True):
            for forest in parser.parse([self.tree.words, ["the", "saw", "x"]], forests=forests):
                forest.to_egret()

    def trees(self) -> None:
        for tree in read_forests(self.input, "penn"):
            penn = tree.to_penn()
            assert must(Forest.from_penn, penn).to_penn() == penn
            self._decode(self.decoder, tree)
            RuleShard([(1, penn, "a b c", ["0-2 1-0"])], b"", [b""], 5, 2, 10)

    def forests(self) -> None:
        for forest in read_forests(self.input, "egret"):
            words, *edges = forest.to_egret().split("\n")
            assert must(Forest.from_egret, words, edges).words == forest.words
            self._decode(self.decoder, forest)

    def rules(self) -> None:
        lines = list(rule_lines(load_rules(self.input)))
        self.copy.write_bytes("\n".join(lines).encode())
        assert len(must(load_rules, self.copy)) == len(lines)
        self._decode(self._decoder(self.input), self.tree)

    def links(self) -> None:
        links = list(read_links(self.input))
        self.copy.write_text("".join(format_links(line) + "\n" for line in links))
        assert must(list, read_links(self.copy)) == links
        RuleShard([(1, TREE, "a b c", [format_links(line)]) for line in links], b"", [b""], 5, 2, 10)

    def nbest(self) -> None:
        for _, nbest in zip(range(5), read_nbest(self.input), strict=False):
            self.copy.write_bytes("\n".join(nbest_lines(0, nbest, {})).encode())
            for again in must(list, read_nbest(self.copy)):
                assert again.words == nbest.words and np.array_equal(again.tokens, nbest.tokens)

    def egret_grammar(self) -> None:
        (folder := self.folder / "egret").mkdir(exist_ok=True)
        for number, part in enumerate((self.input.read_bytes() + b"~~~").split(b"~")[:4]):
            (folder / f"level{number // 2}.{('grammar', 'lexicon')[number % 2]}").write_bytes(part)
        self._parse(folder)

    def grammar(self) -> None:
        """The input is the arrays' contents, since the archive's own checksums would refuse any change."""
        stream = io.BytesIO(self.input.read_bytes().ljust(len(self.seeds["grammar"]), b"\0"))
        arrays = {
            name: np.frombuffer(stream.read(old.nbytes), old.dtype).reshape(old.shape)
            for name, old in self.arrays.items()
        }
        np.savez(self.folder / GRAMMAR_FILE, **arrays)
        self._parse(self.folder)

    def table(self) -> None:
        table = load_rules(path := self.input.replace(self.folder / "input.bin"))
        with suppress(UserError):
            table.translatable_words()
        with suppress(UserError):
            write_lines(Path("/dev/null"), rule_lines(table))
        self._decode(self._decoder(path), self.tree)


def must(read: Callable, *arguments: object):
    """What we wrote, we must read."""
    try:
        return read(*arguments)
    except UserError as error:
        raise AssertionError(error) from None


def main() -> None:
    with TemporaryDirectory() as name:
        targets = Targets(Path(name))
        if len(sys.argv) < 2 or (target := sys.argv[1]) not in targets.seeds:
            sys.exit(f"{__doc__}\nTargets: {', '.join(targets.seeds)}")
        (corpus := Path("fuzzing", target)).mkdir(parents=True, exist_ok=True)
        (corpus / "seed").write_bytes(targets.seeds[target])

        def run(data: bytes) -> None:
            targets.input.write_bytes(data)
            with suppress(UserError):
                getattr(targets, target)()

        options = [
            "-seed=1",
            "-len_control=0",
            "-max_total_time=300",
            "-timeout=20",
            f"-artifact_prefix={corpus}-",
        ]
        atheris.Setup([sys.argv[0], *options, *sys.argv[2:], str(corpus)], run)
        atheris.Fuzz()


main()
