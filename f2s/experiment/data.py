"""An experiment's corpora, and the names of their token files."""

from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, CorpusSettings, HeldOut, Use
from f2s.experiment.tokens import Sides, TokenFiles
from f2s.languages import language
from f2s.translate.model import ORTHOGRAPHIES


class Data:
    """Making one checks the corpora, and writes nothing."""

    def __init__(self, config: Config, work: Path) -> None:
        self._config, self._languages = config, config.languages

        def corpus(settings: CorpusSettings) -> Corpus:
            return Corpus(settings, self._languages, config.encoding, config.columns)

        def sides(name: str) -> Sides:
            return Sides(work / f"{name}.{config.src}", work / f"{name}.{config.trg}")

        self.training = list(map(corpus, config.training))
        self.dev_set = HeldOut(config.dev, self._languages, config.encoding, config.columns)
        tests = {"test": config.test, **{f"test-{name}": own for name, own in config.tests.items()}}
        self.tests = {
            name: HeldOut(own, self._languages, config.encoding, config.columns, True)
            for name, own in tests.items()
            if own
        }
        needs: dict[Use, bool] = {
            "rules": not (config.given.rules and config.tokenized),
            "lm": not config.given.lm,
            "neural": not config.no_rerank,
        }
        for use in filter(needs.get, needs):
            if not any(use == "lm" or corpus.kind != "text" for corpus in self.used_for(use)):
                raise UserError(f"no corpus has the use {use}: name one with --train, or under [[corpora]]")

        self.dev_texts = [self.dev_set.corpus, *self.dev_set.further]
        names = (f"truecaser{ending}" for ending in ("", ".target"))
        self.tokens = TokenFiles(
            corpora=[
                *(sides(f"corpus{number}") for number, _ in enumerate(self.training, 1)),
                *(sides(f"dev{number}.all") for number, _ in enumerate(self.dev_texts, 1)),
            ],
            train=sides("train"),
            kept=work / "train.kept",
            neural=sides("neural"),
            lm_texts=[sides(f"lm{self.training.index(one) + 1}").target for one in self.used_for("lm")],
            dev_source=sides("dev").source,
            dev_references=[sides(f"dev{at + 1 if at else ''}").target for at in range(len(self.dev_texts))],
            dev_kept=work / "dev.kept",
            truecasers=[
                work / next(names) if language(code).cased and not config.tokenized else None
                for code in self._languages
            ],
            orthographies=[
                work / name if not config.tokenized and (language(code).is_learned or pieces) else None
                for name, code, pieces in zip(
                    ORTHOGRAPHIES,
                    self._languages,
                    (config.text.source_subwords, config.text.target_subwords),
                    strict=True,
                )
            ],
            left_out=config.out / "left-out.tsv",
        )

    @property
    def files(self) -> list[Path]:
        """The user's."""
        sets: list[Corpus | HeldOut] = [*self.training, self.dev_set, *self.tests.values()]
        return [*(path for one in sets for path in one.files), *self._config.given.files]

    def used_for(self, use: Use) -> list[Corpus]:
        return [corpus for corpus in self.training if use in corpus.use]
