import resource
import shutil
import signal
import subprocess
import sys

import pytest

from f2s.errors import UserError
from f2s.files import atomic_path, check_output_folder, locked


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


@pytest.mark.parametrize("stage", ["lm", "extract", "model"])
def test_a_full_disk_leaves_the_old_model_and_the_run_goes_on_later(
    f2s, experiment, train_options, tmp_path, stage
):
    out = shutil.copytree(experiment, tmp_path / "out")
    options = *train_options(out), "--no-rerank"
    result = subprocess.run(
        command(*options, "--stage", stage, "--again"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert result.returncode == 1 and "File too large" in result.stderr and "Traceback" not in result.stderr
    assert_same_model(out, experiment)
    assert f"{stage}: running" in f2s(*options).stderr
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
    with locked(tmp_path / ".lock", tmp_path):
        assert "another f2s is running" in f2s(*train_options(tmp_path), "--no-rerank", fails=True).stderr
    with locked(tmp_path / "nets.checkpoints.lock", tmp_path):
        result = f2s(
            "rerank", "train", toy / "train.ja", toy / "train.en", "-o", tmp_path / "nets", fails=True
        )
        assert "another f2s is running" in result.stderr


def test_what_a_killed_writer_left_is_cleared_but_not_what_a_live_one_holds(tmp_path):
    script = "from f2s.files import *; import sys\nwith atomic_path(Path(sys.argv[1])): os._exit(0)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "file"], check=True)
    assert len(list(tmp_path.iterdir())) == 1
    check_output_folder(tmp_path, "marker")
    with atomic_path(tmp_path / "file") as first:
        first.write_text("first")
        with atomic_path(tmp_path / "file") as second:
            second.write_text("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]
    with pytest.raises(UserError, match="holds something else"):
        check_output_folder(tmp_path, "marker")
