import html
import json
import os
import re
import shutil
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


@pytest.fixture
def browse(tmp_path):
    """Opens a page in Chromium with a script added, and gives the JSON that this leaves in the body."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")

    def browse(page, script):
        (probed := tmp_path / "probed.html").write_text(
            page.read_text().replace("</body>", script + "</body>")
        )
        offline = (
            f"--disable-{one}" for one in ("background-networking", "component-update", "sync", "quic")
        )
        flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/c", *offline]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        command = ["chromium", *flags, "--virtual-time-budget=5000", "--dump-dom", probed.as_uri()]
        plain = os.environ | {"LD_PRELOAD": ""}  # The browser hangs under the sanitisers.
        text = subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=120, env=plain
        ).stdout
        return json.loads(html.unescape(re.search(r"<body>(\{.*\})", text)[1]))

    return browse
