"""A model from its parts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from f2s.align.learned import Learned
from f2s.context.model import CONTEXT
from f2s.decode.decoder import Decoder
from f2s.decode.files import check_weights, read_weights
from f2s.errors import UserError
from f2s.files import scratch_folder
from f2s.folders import Folder
from f2s.languages import language
from f2s.lm.classes import CLASSES
from f2s.lm.estimate import adopt_lm
from f2s.memory.store import EXACT_FILES, NEAR_FILES
from f2s.rerank import settings as rerank
from f2s.rules.table import convert_rules
from f2s.syntax.parser import Parser, grammar_files, grammar_folder
from f2s.translate import model
from f2s.translate.source import RawSource
from f2s.unknown.lexicon import UNKNOWN_WORDS


class Parts(NamedTuple):
    rules: Path
    lm: Path
    weights: Path
    grammar: Path | None = None
    truecaser: Path | None = None
    unknown: Path | None = None
    networks: Path | None = None
    rerank_weights: Path | None = None
    source_orthography: Path | None = None
    target_orthography: Path | None = None
    memory: Path | None = None
    classes: Path | None = None
    context: Path | None = None
    aligner: Path | None = None

    def files(self) -> Iterator[tuple[str, Path]]:
        """Under their names in a model. Of a folder it takes only the files that f2s would write there."""
        single = {
            model.RULES: self.rules,
            model.LM: self.lm,
            model.WEIGHTS: self.weights,
            model.TRUECASER: self.truecaser,
            model.RERANK_WEIGHTS: self.rerank_weights,
            model.ALIGNER: self.aligner,
            model.ORTHOGRAPHIES[0]: self.source_orthography,
            model.ORTHOGRAPHIES[1]: self.target_orthography,
        }
        yield from ((name, path) for name, path in single.items() if path)
        for path in grammar_files(self.grammar) if self.grammar else ():
            yield f"{model.GRAMMAR}/{path.name}", path
        folders = (
            (model.UNKNOWN, self.unknown, UNKNOWN_WORDS.parts),
            (model.CLASSES, self.classes, CLASSES.parts),
            (model.CONTEXT, self.context, CONTEXT.parts),
            (model.MEMORY, self.memory, EXACT_FILES + NEAR_FILES * ("memory" in read_weights(self.weights))),
            (model.NETWORKS, self.networks, rerank.NETWORK_FILES),
        )
        for name, folder, parts in folders:
            for path in (path for part in parts if folder for path in sorted(folder.glob(part))):
                yield f"{name}/{path.relative_to(folder or '')}", path


def assemble_model(output: Path, manifest: model.Manifest, parts: Parts) -> None:
    """Check parts that a user has made, bring them into our formats, and write the model."""
    Folder(output, model.MODEL).check()
    for path in filter(None, parts):
        if path.resolve().is_relative_to(output.resolve()):
            raise UserError(f"the model would overwrite {path}: name another folder")
    if manifest.tokenized:
        parts = parts._replace(truecaser=None, unknown=None)
    elif not parts.unknown or (language(manifest.src).cased and not parts.truecaser):
        needed = "--unknown" if not parts.unknown else "--truecaser"
        raise UserError(f"a model for raw text needs {needed}: give that, or --tokenized")
    else:
        RawSource.load(
            manifest.src,
            manifest.trg,
            manifest.unknown,
            parts.truecaser,
            parts.unknown,
            (),
            (parts.source_orthography, parts.target_orthography),
        )
    if manifest.input == "text" and manifest.binarize != "spans":
        Parser.load(grammar := parts.grammar or grammar_folder(manifest.src))
        parts = parts._replace(grammar=grammar)
    if parts.networks:
        from f2s.rerank.reranker import Reranker

        Reranker.load(parts.networks, "cpu", weights=parts.networks / rerank.WEIGHTS)
        parts = parts._replace(rerank_weights=parts.networks / rerank.WEIGHTS)
    if parts.aligner:
        Learned.load(parts.aligner)
    weights = read_weights(parts.weights)
    with scratch_folder(output.resolve()) as scratch:
        convert_rules(parts.rules, rules := scratch / model.RULES)
        adopt_lm(parts.lm, lm := scratch / model.LM)
        decoder = Decoder(
            rules, lm, manifest.search, weighted=weights, classes=parts.classes, context=parts.context
        )
        check_weights(weights, decoder.features, parts.weights)
        model.write_model(output, manifest, dict(parts._replace(rules=rules, lm=lm).files()))
