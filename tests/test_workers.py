import os
import subprocess
import sys

import pytest

from f2s.errors import UserError
from f2s.languages import check_language
from f2s.spill import spilling
from f2s.text.tokenizer import Tokenizer
from f2s.workers import Workers


def test_tokenising_in_processes_keeps_the_lines_and_their_order(monkeypatch):
    monkeypatch.setattr("f2s.text.tokenizer._SHARD", 3)
    lines = [f"It's line {number}, isn't it?" * (number % 3) for number in range(50)]
    assert list(Tokenizer("en").stream(lines, Workers(2))) == [
        " ".join(Tokenizer("en").tokenize(one)) for one in lines
    ]


def process(_):
    return os.getpid()


def test_only_a_long_job_starts_processes():
    assert set(Workers(2).map_python(process, range(3))) == {os.getpid()}
    assert os.getpid() not in set(Workers(2).map_python(process, range(20)))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(UserError, match="a worker process was killed"):
        list(Workers(2).map_python(os._exit, [1] * 20))


def test_workers_end_quietly_with_their_parent():
    script = 'yes "It is a line." | "$0" -m f2s tokenize --lang en --threads 2 | head -1'
    result = subprocess.run(["bash", "-c", script, sys.executable], capture_output=True, timeout=120)
    assert (result.stdout, result.stderr) == (b"It is a line .\n", b"")


def test_a_mistake_found_in_another_process_reaches_the_user():
    with pytest.raises(UserError, match="'x x' is not a language code"):
        list(Workers(2).map_python(check_language, ["en"] * 10 + ["x x"]))


@pytest.mark.parametrize("budget", [0, 5, 100])
def test_spilt_pieces_come_back_in_order(tmp_path, budget):
    with spilling(tmp_path / "output", budget) as spill:
        for pieces in [b"ab", b"c"], [b"", b"def"], [b"g", b"h"]:
            spill.add(pieces)
        assert [b"".join(spill.take(part)) for part in (1, 0, 1)] == [b"cdefh", b"abg", b""]
