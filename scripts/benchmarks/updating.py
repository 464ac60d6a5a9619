"""What an update from another domain gains and loses: updating.py MODEL DATA WORK [SET]

MODEL is trained on KFTT. It learns 2,000 pairs that are spread over softdocs. SET is dev or test.
"""

import sys
import time
from pathlib import Path

import f2s
from f2s.text.lines import read_parallel
from f2s.translate.model import Model
from f2s.tune.score import score_corpus


def main(model: str, data: str, work: str, held_out: str = "test") -> None:
    manifest = Model.open(Path(model)).manifest
    assert manifest

    def read(name: str) -> list[list[str]]:
        return read_parallel(*(Path(data, f"{name}.{lang}.xz") for lang in (manifest.src, manifest.trg)))

    everything = list(zip(*read("softdocs/train"), strict=True))
    pairs = everything[:: len(everything) // 2000][:2000]
    start = time.perf_counter()
    f2s.update(model, pairs, work, threads=2)
    print(f"Updating took {time.perf_counter() - start:.1f} s")
    for name, path in ("before", model), ("after", work):
        translator = f2s.Translator.load(path, threads=2, rerank=False)
        for corpus in "softdocs", "kftt":
            sources, references = read(f"{corpus}/{held_out}")
            outputs = [one.text for one in translator.stream(sources)]
            print(f"{corpus:9}{name:7}", score_corpus(outputs, [references], manifest.trg, False))
    found = translator.stream(source for source, _ in pairs)
    print(
        sum(one.text == target.strip() for one, (_, target) in zip(found, pairs, strict=True)),
        "come out as given",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
