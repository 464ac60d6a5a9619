"""What results.json holds."""

from collections.abc import Iterator
from typing import Any

from f2s.experiment.config import Config
from f2s.experiment.stages import Record

Results = dict[str, Any]

TITLES = {"test_without_rerank": "Without reranking", "test_with_rnnlm": "With the RNN LM", "test": "Final"}
COSTS = ("seconds", "cpu_seconds", "peak_megabytes")


def summarise(config: Config, records: dict[str, Record]) -> Results:
    stages = {name: dict(record["result"]) for name, record in records.items() if record["result"]}
    scores = {name: result.pop("scores") for name, result in stages.items() if "scores" in result}
    return {
        **scores.pop("test", {}),
        "tests": {name.removeprefix("test-"): own for name, own in scores.items()},
        **{cost: {name: record[cost] for name, record in records.items()} for cost in COSTS},
        "stages": stages,
        "config": config.model_dump(mode="json"),
    }


def scores_by_set(results: Results) -> dict[str, dict[str, dict[str, Any]]]:
    """For each test set, each system's scores under its title. Without reranking there is just one."""
    keys = ["test"] if results["config"]["no_rerank"] else TITLES
    sets = {"test": results, **{f"test-{name}": own for name, own in results["tests"].items()}}
    return {
        name: {TITLES[key]: own[key] for key in keys if key in own}
        for name, own in sets.items()
        if "test" in own
    }


def length_warnings(results: Results) -> Iterator[str]:
    """chrF gains from long output, and RIBES and TER from short. A score means little then."""
    history = results["stages"].get("tune", {}).get("history", [])
    ratios = (
        {"dev": max(history, key=lambda iteration: iteration["score"])["length_ratio"]} if history else {}
    )
    ratios |= {
        name: systems[TITLES["test"]]["length_ratio"] for name, systems in scores_by_set(results).items()
    }
    metric = results["config"]["tune"]["metric"]
    for name, ratio in ratios.items():
        if not 0.9 <= ratio <= 1.1:
            advice = f": the objective may have won by length, so try 'tune.metric={metric} + length'"
            yield f"On {name}, the output is {ratio:.2f} times as long as the references" + advice * (
                name == "dev" and "length" not in metric.lower()
            )
