"""Translating files and pipes."""

import json
import queue
import sys
import threading
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import asdict, dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Literal, NamedTuple

from f2s.code import digest_of_code
from f2s.decode.files import nbest_line
from f2s.decode.settings import NBestFormat
from f2s.documents.document import Document
from f2s.files import is_stream
from f2s.folders import Folder
from f2s.markup.nodes import Segment
from f2s.progress import progress
from f2s.syntax.forests import Forest, read_forests
from f2s.text.lines import batched, name_of, open_output, read_lines
from f2s.translate.journal import Journal, journal_for
from f2s.translate.model import InputFormat
from f2s.translate.results import Translation
from f2s.translate.translator import BATCH, Translator
from f2s.unknown.removal import report_removals

Input = str | Forest


@dataclass(frozen=True)
class Formats:
    input: InputFormat = "text"
    encoding: str = "utf-8"
    output: Literal["text", "jsonl"] = "text"
    nbest: int = 1
    lists: NBestFormat = "travatar"

    def read(self, path: Path | None) -> Iterator[Input]:
        if self.input == "text":
            return read_lines(path, self.encoding)
        return read_forests(path, self.input, self.encoding)

    def check(self, paths: Iterable[Path]) -> dict[Path | None, int]:
        """Find a bad line before any long work. Give the number of lines in each file that is not a pipe."""
        return {path: sum(1 for _ in self.read(path)) for path in paths if not is_stream(path)}


class _Record(NamedTuple):
    """What is written and counted for a line."""

    line: str
    nbest: list[tuple[str, float, dict[str, float]]]
    removed: list[str]
    doubts: list[str]
    counts: dict[str, int]


class Batch:
    """One run over any number of files."""

    def __init__(
        self,
        translator: Translator,
        formats: Formats,
        sizes: Mapping[Path | None, int],
        documents: Mapping[Path | None, Document] = {},
    ) -> None:
        """`sizes` come from `Formats.check`. The inputs that are `documents` have been read already."""
        self._translator, self._formats, self._sizes = translator, formats, sizes
        self._documents = documents
        self.counts: Counter[str] = Counter()
        """Of lines, unknown words, fallbacks, and the lines that were resumed."""
        self.doubts: list[str] = []
        """For each line in which a quantity or a negation may not have come through, its place and why."""

    def run(
        self,
        jobs: list[tuple[list[Path | None], Path | None]],
        lists: Path | None = None,
        folder: Folder | None = None,
    ) -> None:
        """Each job is input files and the output for them all. None is a standard stream.

        The outputs go on the listing of `folder`.
        """
        with ExitStack() as stack:
            journal = None
            if (first := jobs[0][1]) and not is_stream(first):
                journal = stack.enter_context(journal_for(first.resolve(), self._settings()))
            lists_file = stack.enter_context(open_output(lists)) if lists else None
            for inputs, output in jobs:
                place = folder.file(output) if folder and output else nullcontext(output)
                if inputs[0] in self._documents:
                    with place as written:
                        self._documents[inputs[0]].write(written, self._translate_document(inputs[0]))
                    continue
                with place as written, open_output(written) as file:
                    for record in chain.from_iterable(self._translate(path, journal) for path in inputs):
                        print(record.line, file=file, flush=not journal)
                        for entry in record.nbest if lists_file else ():
                            print(
                                nbest_line(self.counts["lines"], *entry, self._formats.lists), file=lists_file
                            )
                        self.counts.update(record.counts, lines=1)

    def _settings(self) -> object:
        translator = self._translator
        files = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns)
            for path in translator.model.stored
        ]
        return (
            digest_of_code(),
            files,
            translator.glossary,
            zlib.crc32(translator.memory.text.data),
            translator.markup,
            bool(translator.reranker),
            self._formats,
        )

    def _translate(self, path: Path | None, journal: Journal | None) -> Iterator[_Record]:
        lines, total = self._formats.read(path), self._sizes.get(path)
        if journal:
            records = self._resumed(lines, journal)
        elif total is not None or (path is None and sys.stdin.seekable()):
            records = self._records(lines)
        else:
            # A network's last digits depend on its batch, and what has arrived depends on timing.
            most = 1 if self._translator.reranker else 8 * BATCH * self._translator.workers.threads
            records = chain.from_iterable(map(self._records, _as_they_come(lines, most)))
        return self._reported(records, path, total, "line")

    def _translate_document(self, path: Path | None) -> Iterator[str]:
        sources = [slot.source for slot in self._documents[path].slots]
        for record in self._reported(self._records(sources), path, len(sources), "segment"):
            self.counts.update(record.counts, lines=1)
            yield record.line

    def _reported(
        self, records: Iterable[_Record], path: Path | None, total: int | None, unit: str
    ) -> Iterator[_Record]:
        for number, record in enumerate(progress(records, f"Translating {name_of(path)}", total), 1):
            report_removals(number, record.removed, path)
            if record.doubts:
                self.doubts.append(
                    f"{f'{path}, ' if path else ''}{unit} {number}: {'; '.join(record.doubts)}"
                )
            yield record

    def _resumed(self, lines: Iterable[Input], journal: Journal) -> Iterator[_Record]:
        batches = batched(lines, BATCH)
        for batch in batches:
            if (rows := journal.replay(map(_text, batch))) is None:
                ahead, behind = tee(chain([batch], batches))
                break
            self.counts["resumed"] += len(rows)
            yield from map(_Record._make, rows)
        else:
            return
        records = self._records(chain.from_iterable(ahead))
        for batch in behind:
            rows = list(islice(records, len(batch)))
            journal.add(map(_text, batch), rows)
            yield from rows

    def _records(self, lines: Iterable[Input | Segment]) -> Iterator[_Record]:
        as_json = self._formats.output == "jsonl"
        ahead, behind = tee(lines)
        translations = self._translator.stream(ahead, nbest=self._formats.nbest, details=as_json)
        for one, line in zip(translations, behind, strict=True):
            is_lost = isinstance(line, Forest) and line.fallback and not line.words
            yield _Record(
                json_line(one) if as_json else one.text,
                [(entry.text, entry.score, entry.features) for entry in one.nbest],
                one.removed,
                one.doubts,
                {
                    "unknown": len(one.unknown),
                    "fallbacks": one.fallbacks + is_lost,
                    "lost": is_lost,
                    "recalled": one.from_memory,
                },
            )


def json_line(translation: Translation) -> str:
    """Characters that some readers take for line ends are escaped."""
    text = json.dumps(asdict(translation), ensure_ascii=False)
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})


def _text(line: Input) -> str:
    return line if isinstance(line, str) else line.to_egret()


def _as_they_come(lines: Iterable[Input], most: int) -> Iterator[list[Input]]:
    """Batches of whatever has arrived, so that no line waits for the next."""
    arrived: queue.Queue[Input | Exception | None] = queue.Queue(most)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[Input] = []
    while isinstance(item := arrived.get(), Input):
        batch.append(item)
        if len(batch) == most or arrived.empty():
            yield batch
            batch = []
    yield batch
    if item:
        raise item
