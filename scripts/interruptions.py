"""Kill a training run at seeded random moments. The same command must then end as an undisturbed run does.

python scripts/interruptions.py [--kills N] [--signal INT] OPTIONS OF f2s train, WITHOUT --out
"""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s.translate.model import MANIFEST


def results(out: Path) -> list[bytes]:
    """The translations, and the manifest, which has a checksum of each file in the model."""
    return [path.read_bytes() for path in (*sorted(out.glob("test.*")), out / "model" / MANIFEST)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--signal", choices=["KILL", "INT", "TERM"], default="KILL")
    options, training = parser.parse_known_args()
    generator, failures = random.Random(1), 0
    with TemporaryDirectory() as folder:
        out = Path(folder, "out")
        command = [sys.executable, "-m", "f2s", "train", *training, "--out", str(out)]
        start = time.perf_counter()
        subprocess.run(command, check=True)
        duration, expected = time.perf_counter() - start, results(out)
        for _ in range(options.kills):
            shutil.rmtree(out)
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            ) as run:
                time.sleep(moment := generator.uniform(0, duration))
                run.send_signal(signal.Signals[f"SIG{options.signal}"])
                start = time.perf_counter()
                run.wait()
                delay, log = time.perf_counter() - start, run.communicate()[1].splitlines() or [""]
            subprocess.run(command, check=True, capture_output=True)
            same = results(out) == expected and not any(out.rglob(".partial-*"))
            failures += not same or delay > 2
            verdict = "same" if same else "DIFFERENT"
            print(f"{moment:6.1f} s, stopped in {delay:.1f} s, {verdict}: {log[-1][:60]}", flush=True)
    sys.exit(failures)


main()
