"""COMET as a metric: --metric with_comet.py:comet. It needs the package unbabel-comet."""

from comet import download_model, load_from_checkpoint

MODEL = load_from_checkpoint(download_model("Unbabel/wmt22-comet-da"))


def comet(sources: list[str], hypotheses: list[str], references: list[str]) -> list[float]:
    rows = zip(sources, hypotheses, references, strict=True)
    return MODEL.predict([{"src": a, "mt": b, "ref": c} for a, b, c in rows], gpus=0).scores
