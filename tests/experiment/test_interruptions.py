import os
import resource
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from f2s.errors import UserError
from f2s.experiment.stages import EXPERIMENT
from f2s.files import atomic_path, locked
from f2s.folders import Folder


def command(*arguments):
    return [sys.executable, "-m", "f2s", *map(str, arguments)]


def assert_same_model(out, experiment):
    for name in ("model/manifest.json", "test.en"):  # The manifest has a checksum of every other file.
        assert (out / name).read_bytes() == (experiment / name).read_bytes()
    assert not list(out.rglob(".partial-*"))


def test_a_run_that_is_killed_in_stage_after_stage_ends_the_same(f2s, experiment, train_options, tmp_path):
    options = *train_options(tmp_path), "--no-rerank"
    for stage, how in ("parse", signal.SIGINT), ("extract", signal.SIGKILL), ("model", signal.SIGKILL):
        with subprocess.Popen(command(*options), stderr=subprocess.PIPE, text=True) as run:
            assert any(line.startswith(f"{stage}: running") for line in run.stderr)
            run.send_signal(how)
            assert "Traceback" not in run.communicate()[1]
        assert run.returncode
    f2s(*options)
    assert_same_model(tmp_path, experiment)


@pytest.mark.parametrize(
    ("stage", "name"),
    [("lm", "work/lm.bin"), ("extract", "work/rules.bin"), ("model", "model/grammar/grammar.npz")],
)
def test_a_full_disk_leaves_the_old_model_and_the_run_goes_on_later(
    f2s, experiment, train_options, tmp_path, stage, name
):
    out = shutil.copytree(experiment, tmp_path / "out")
    options = *train_options(out), "--no-rerank"
    result = subprocess.run(
        command(*options, "--stage", stage, "--again"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
    )
    assert result.returncode == 1 and result.stderr.endswith(f"f2s: {out / name}: File too large\n")
    assert_same_model(out, experiment)
    f2s(*options, "--stage", stage, "--again")
    assert_same_model(out, experiment)


def test_ctrl_c_ends_a_call_that_does_not_listen():
    script = (
        "import hashlib, f2s.cli; f2s.cli._hear_interrupts(); print(flush=True);"
        "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.3)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130


def test_a_second_run_is_refused_while_the_first_lives(f2s, toy, train_options, tmp_path):
    (tmp_path / ".f2s-experiment").touch()
    with locked(tmp_path / ".f2s-lock", tmp_path):
        assert "another f2s is running" in f2s(*train_options(tmp_path), "--no-rerank", fails=True).stderr
    with locked(tmp_path / "nets.checkpoints.f2s-lock", tmp_path):
        result = f2s(
            "rerank", "train", toy / "train.ja", toy / "train.en", "-o", tmp_path / "nets", fails=True
        )
        assert "another f2s is running" in result.stderr


def test_what_a_killed_writer_left_is_cleared_but_not_what_a_live_one_holds(tmp_path):
    script = "from f2s.files import *; import sys\nwith atomic_path(Path(sys.argv[1])): os._exit(0)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "file"], check=True)
    assert len(list(tmp_path.iterdir())) == 1
    Folder(tmp_path, EXPERIMENT).check()
    with atomic_path(tmp_path / "file") as first:
        first.write_text("first")
        with atomic_path(tmp_path / "file") as second:
            second.write_text("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]
    with pytest.raises(UserError, match="holds something else"):
        Folder(tmp_path, EXPERIMENT).check()


def test_a_full_standard_output_is_named():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = subprocess.run(
            command("tokenize", "--lang", "en"), input=b"Hi", stdout=full, stderr=subprocess.PIPE
        )
    assert result.stderr == b"f2s: standard output: No space left on device\n"


def test_too_little_memory_for_mecab_is_called_that():
    script = """import resource, psutil, fugashi, f2s.cli, f2s.text.tokenizer
f2s.cli.build_app()
limit = psutil.Process().memory_info().vms + 150_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
f2s.cli.main()"""
    arguments = [sys.executable, "-c", script, "tokenize", "--lang", "ja", "--threads", "1"]
    result = subprocess.run(arguments, input="寺を見た", capture_output=True, text=True)
    assert result.stderr.startswith("f2s: out of memory") and result.returncode == 1


def test_a_killed_worker_is_reported_by_the_command():
    with (
        subprocess.Popen(["yes", "It is a line."], stdout=subprocess.PIPE) as lines,
        subprocess.Popen(
            command("tokenize", "--lang", "en", "--threads", 2),
            stdin=lines.stdout,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as run,
    ):
        lines.stdout.close()
        run.stdout.readline()
        for worker in psutil.Process(run.pid).children():
            os.kill(worker.pid, signal.SIGKILL)
        try:
            errors = run.communicate(timeout=60)[1].decode()
        finally:
            run.kill()
    assert errors.startswith("f2s: a worker process was killed") and run.returncode == 1
