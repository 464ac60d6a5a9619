import os
import signal
from functools import partial

import pytest

from f2s import UserError
from f2s.cluster import Cluster, connect
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import read_lines, write_lines
from f2s.workers import Workers

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_the_same_bytes_as_on_one_machine_even_if_workers_are_killed(cluster, toy, tmp_path, monkeypatch):
    for lang in ("ja", "en"):  # Enough for several shards of each stage.
        write_lines(tmp_path / f"train.{lang}", list(read_lines(toy / f"train.{lang}")) * 15)
    corpora = {"train": tmp_path / "train", "dev": toy / "train", "test": toy / "train"}
    options = {"src": "ja", "trg": "en", "no_rerank": True, "aligner": "supervised", **corpora}
    jobs, killed, whole_map = [], [], Cluster.map

    def with_deaths(self, job, shards):
        jobs.append(job)
        for number, result in enumerate(whole_map(self, job, shards)):
            if number == 0 and len(jobs) in (1, 5):  # In parsing, and in alignment.
                killed.append(min(self.client.run(os.getpid).values()))
                os.kill(killed[-1], signal.SIGKILL)
            yield result

    monkeypatch.setattr(Cluster, "map", with_deaths)
    run_experiment(load_config(None, options | {"out": tmp_path / "one"}))
    with connect(cluster.scheduler_address, tmp_path / "many/work", Workers()) as workers:
        run_experiment(load_config(None, options | {"out": tmp_path / "many"}), workers)

    assert len(set(killed)) == 2 and len(jobs) >= 12
    names = ["test.en", "work/test.jsonl", "work/train.trees", "work/train.align", "work/dev.forests"]
    names += [
        path.relative_to(tmp_path / "one") for path in tmp_path.glob("one/model/**/*") if path.is_file()
    ]
    for name in names:
        assert (tmp_path / "many" / name).read_bytes() == (tmp_path / "one" / name).read_bytes(), name


def test_a_mistake_found_by_a_worker_reaches_the_user(cluster, tmp_path):
    with (
        connect(cluster.scheduler_address, tmp_path, Workers()) as workers,
        pytest.raises(UserError, match="src is missing"),
    ):
        list(workers.map(partial(load_config, None), [{}]))
    assert not list(tmp_path.iterdir())
