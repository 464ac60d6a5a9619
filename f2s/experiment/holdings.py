"""Which of the user's data a model holds, for its manifest."""

from collections.abc import Sequence

from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus
from f2s.translate import model


def holdings(
    config: Config, corpora: Sequence[Corpus], has_memory: bool, aligned: Sequence[str]
) -> tuple[model.Holding, ...]:
    """Files go by their names alone, since their folders are nobody else's business.

    `aligned` are the further parts that were learned from the pairs for rules.
    """
    given, raw = config.given, not config.tokenized
    parts = {
        "rules": [model.RULES] * (not given.rules) + [model.UNKNOWN] * raw + [*aligned],
        "lookup": [model.UNKNOWN] * raw,
        "lm": [model.LM] * (not given.lm) + [model.CLASSES] * bool(config.lm.classes),
        "neural": [model.NETWORKS] * (not config.no_rerank),
    }

    def remembered(corpus: Corpus) -> set[str]:
        return {model.MEMORY} if has_memory and corpus.kind == "pairs" and "rules" in corpus.use else set()

    found = [
        {"name": corpus.path.name, "kind": corpus.kind, "size": corpus.size, "held_in": held_in}
        for corpus in corpora
        if (held_in := sorted({part for use in corpus.use for part in parts[use]} | remembered(corpus)))
    ]
    found += [
        {"name": path.name, "kind": kind, "held_in": [part]}
        for kind, path, part in (("rules", given.rules, model.RULES), ("lm", given.lm, model.LM))
        if path
    ]
    return tuple(map(model.Holding.model_validate, found))
