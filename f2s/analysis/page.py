"""The page of a comparison."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import numpy as np

from f2s.analysis import breakdown
from f2s.analysis.entries import Entries
from f2s.analysis.faults import FAULTS, faults_of
from f2s.pages import render
from f2s.text.lines import batched
from f2s.tune.compare import Comparison, Systems

MOST_SENTENCES = 5000
"""Of more, the page shows those on which the systems differ most."""


def comparison_page(entries: Entries, systems: Systems, comparison: Comparison) -> str:
    outputs, names, matches = systems.outputs, list(systems.runs), breakdown.Matches(systems)
    sources, references = (
        outputs.sources or [""] * len(outputs.tokens[0]),
        list(zip(*outputs.references, strict=True)),
    )
    lang = "" if outputs.scoring.tokenized else outputs.scoring.lang
    by_line = [
        [list(faults_of(source, theirs, text, lang)) for text in own]
        for source, theirs, *own in zip(sources, references, *outputs.outputs, strict=True)
    ]
    counts = np.array([[[name in own for name in FAULTS] for own in line] for line in by_line]).sum(axis=0)
    groups = {"Tokens in the reference": breakdown.by_length(systems)}
    groups |= {title: breakdown.by_label(labels) for title, labels in entries.labels.items()}

    firsts = [own[0] for own in systems.runs.values()]
    scores = np.array([one.sentences[firsts].round(one.digits + 1) for one in systems.measures.values()])
    shown = np.sort(np.argsort(-np.ptp(scores[0], axis=0), kind="stable")[:MOST_SENTENCES]).tolist()
    reasons = [entries.reasons.get(name) for name in names]
    data: dict[str, Any] = {
        "systems": names,
        "metrics": [
            [one.digits, one.metric.higher_is_better is not False] for one in systems.measures.values()
        ],
        "faults": FAULTS,
        "reasons": [one and {"weights": one.weights, "training": one.training} for one in reasons],
        "lines": [
            {
                "number": line + 1,
                "source": sources[line],
                "references": references[line],
                "labels": [labels[line] for labels in entries.labels.values()],
                "texts": [outputs.outputs[at][line] for at in firsts],
                "scores": scores[:, :, line].tolist(),
                "faults": [by_line[line][at] for at in firsts],
                "why": [one and one.lines[line] for one in reasons],
            }
            for line in shown
        ],
    }
    return render(
        "comparison.html",
        names=names,
        measures=systems.measures,
        comparison=comparison,
        slices={
            key: {title: breakdown.scores_in(systems, key, own) for title, own in groups.items() if own}
            for key in systems.measures
        },
        words=matches.by_frequency(_frequencies(systems, entries.training)),
        ngrams=[matches.favouring(name) for name in names[1:]],
        faults=dict(zip(FAULTS.values(), systems.means(counts).T, strict=True)),
        size=len(sources),
        lang=outputs.scoring.lang,
        entries=entries,
        data=data,
    )


def _frequencies(systems: Systems, training: Iterable[str] | None) -> Counter[str]:
    outputs, counts = systems.outputs, Counter[str]()
    if training is None:
        return Counter(chain(*outputs.reference_tokens))
    for lines in batched(training, 50_000):
        tokens, _ = outputs.scoring.tokenise([lines, list(islice(outputs.references[-1], 1000))])
        counts.update(chain.from_iterable(tokens))
    return counts
