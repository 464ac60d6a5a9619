import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("guide", "said", "written"),
    [
        ("shared-task", "lm: running, since lm.order changed from 6 to 4", "experiment/report.html"),
        ("comparing", "tune: unchanged, skipped", "en-ja/compare/report.html"),
        ("batch", "He saw the sanctuary.", "test.jsonl"),
    ],
)
def test_a_guides_commands_run(experiment, toy, tmp_path, guide, said, written):
    shutil.copytree(toy, tmp_path / "data")
    (tmp_path / "ja-en").symlink_to(experiment)
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", (ROOT / f"docs/guides/{guide}.md").read_text()))
    environment = os.environ | {
        "F2S": str(ROOT),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert said in result.stdout + result.stderr
    assert (tmp_path / written).stat().st_size
