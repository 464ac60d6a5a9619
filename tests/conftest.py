import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and other programs' outputs."""
    folder = Path(os.environ.get("F2S_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip(f"needs the shared data: set F2S_SHARED (looked in {folder})")
    return folder


@pytest.fixture(scope="session")
def f2s():
    """Run the command. It must succeed or, with fails=True, fail with a message and no traceback."""

    def run(*arguments, stdin="", fails=False):
        command = [sys.executable, "-m", "f2s", *map(str, arguments)]
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        result = subprocess.run(command, input=data, capture_output=True)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode > 0 if fails else result.returncode == 0, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
