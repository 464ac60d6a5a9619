"""The first release's experiments have no listing. Their records show which files f2s wrote."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from f2s.decode.files import read_weights
from f2s.experiment.config import SAVED
from f2s.experiment.stages import Record, Stage
from f2s.experiment.testing import translations_in
from f2s.folders import Folder, checksum
from f2s.rerank.settings import RERANKER
from f2s.text.lines import read_lines
from f2s.translate import model
from f2s.unknown.lexicon import UNKNOWN_WORDS

_PARTS = {
    model.UNKNOWN: UNKNOWN_WORDS.parts,
    model.NETWORKS: RERANKER.parts,
    "further-links": ("[01].*.align",),
}


def adopt_unlisted(stages: Iterable[Stage]) -> None:
    for stage in stages:
        folder = stage.folder
        if (record := stage.record()) and not folder.listing(stage.record_path):
            general = [folder.path / name for name in (SAVED, "results.json", "report.html")]
            unlisted = [path for path in general if path.is_file() and not folder.listing()]
            folder.adopt([stage.record_path, *_written_by(stage, record), *unlisted])


def _written_by(stage: Stage, record: Record) -> Iterator[Path]:
    for path in filter(Path.exists, stage.outputs):
        with suppress(ValueError, LookupError, OSError):  # What cannot be read is not shown to be ours.
            if stage.name == "model":
                listing = Folder(path, model.MODEL).listing()
                yield from (file for file in listing if file.is_file() and checksum(file) == listing[file])
                if path / model.WEIGHTS in listing:
                    yield path / model.MANIFEST
            elif path.is_dir():
                yield from (file for part in _PARTS[path.name] for file in path.glob(part))
            elif stage.name == "tune":
                if read_weights(path) == record["result"]["weights"]:
                    yield path
            elif stage.name.startswith("test") and path in stage.editable:
                if list(read_lines(path)) == translations_in(stage.record_path.with_suffix(".jsonl")):
                    yield path
            elif path.stat().st_mtime_ns <= stage.record_path.stat().st_mtime_ns:
                yield path
