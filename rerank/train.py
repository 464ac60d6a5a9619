"""From a parallel corpus to a folder of networks."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from f2s.errors import UserError
from f2s.folders import Folder
from f2s.neural.device import choose_device, running_on
from f2s.neural.layouts import Padded
from f2s.neural.networks import Network
from f2s.neural.sentences import Sentences, Vocabulary
from f2s.neural.training import (
    LOSS_SCALE,
    Batches,
    Examples,
    Plan,
    Trainer,
    checkpoint_key,
    log_probabilities,
)
from f2s.rerank.models import Manifest, examples_for
from f2s.rerank.settings import MANIFEST, RERANKER, RerankSettings, Role
from f2s.text.lines import check_parallel, split_tokens

logger = logging.getLogger(__name__)

Tensors = dict[str, torch.Tensor]

MAX_WORDS = 250
"""Pairs with a longer side are skipped."""
HELD_OUT = 500
"""Pairs kept back for early stopping, or one in 50 if that is fewer."""
BATCH_WORDS = {"cpu": 2800, "cuda": 8000}
_UNSTORED = {"forward_updates", "least_passes", "scorers"}
"""Settings that say nothing of a trained network."""


def plan_for(role: Role, words: int, settings: RerankSettings, device: torch.device) -> Plan:
    """`words` are those of the corpus's two sides. Models that only score the shortlist get half."""
    batch_words = settings.batch_words or BATCH_WORDS[device.type]
    if settings.updates:
        updates: float = settings.updates
    elif device.type == "cuda":
        updates = min(15 * words / batch_words, 20_000)
    elif settings.forward_updates and role == "forward":
        updates = min(4 * words / batch_words, settings.forward_updates)
    else:
        updates = min(4 * words / batch_words, 1200 * math.sqrt(words / 1e6), 3000)
    return Plan(math.ceil(updates if role in ("lm", "forward") else updates / 2), batch_words, settings.seed)


def plans_for(words: int, settings: RerankSettings, device: torch.device) -> dict[Role, Plan]:
    """A network that the user has named is always trained."""
    plans = {role: plan_for(role, words, settings, device) for role in settings.models}
    if "models" in settings.model_fields_set:
        return plans
    return {
        role: plan
        for role, plan in plans.items()
        if role == "forward" or plan.updates * plan.batch_words >= settings.least_passes * words
    }


def dropout_for(passes: float) -> float:
    """The more often a network sees its data, the more it needs."""
    return float(np.clip(0.1 * math.log2(passes / 1.5), 0.0, 0.4))


def train_models(
    source: Sequence[str],
    target: Sequence[str],
    folder: Path,
    work: Path,
    settings: RerankSettings | None = None,
    threads: int = 1,
) -> None:
    """Train on lines of tokens, and write `folder` whole at the end.

    A target line with an empty source serves the language model alone.

    Until the end `work` holds checkpoints. Given the same data, settings and device, a second call resumes
    from them to the same result.
    """
    settings = settings or RerankSettings()
    check_parallel(("the source", len(source)), ("the target", len(target)))
    (stored := Folder(folder, RERANKER)).check()
    if work.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"checkpoints cannot go inside {folder}: name a folder beside it")
    device = choose_device(settings.device)
    manifest, source_sentences, target_sentences = _encode(source, target, settings)

    words = len(source_sentences.tokens) + len(target_sentences.tokens) + len(target_sentences)
    plans = plans_for(words, settings, device)
    if left_out := [role for role in settings.models if role not in plans]:
        logger.info("Left out, since their budget would not cover the corpus once: %s", ", ".join(left_out))
    manifest.settings = settings.model_copy(update={"models": tuple(plans)})
    described = manifest.model_dump_json(
        exclude={"settings": {"preset", "device", "nbest", "shortlist", *_UNSTORED}}
    )
    key = checkpoint_key(described, plans, device.type, source_sentences, target_sentences)

    weights: dict[Role, Tensors] = {}
    checkpoints = []
    for role, plan in plans.items():
        used = slice(settings.lm_sentences) if role == "lm" else np.flatnonzero(source_sentences.lengths)
        examples = examples_for(role, source_sentences, target_sentences)[used]
        checkpoints.append(work / f"checkpoint-{role}-{key}.safetensors")
        with running_on(device, threads):
            torch.manual_seed(plan.seed + len(weights))
            passes = plan.updates * plan.batch_words / examples.sizes.sum()
            network = manifest.network(role, dropout_for(passes))
            network.load_state_dict(_inherited(role, weights, settings), strict=False)
            weights[role] = _train(network.to(device), plan, examples, checkpoints[-1], role)
    with stored.writing(folder) as partial:
        (partial / MANIFEST).write_text(
            manifest.model_dump_json(exclude={"settings": _UNSTORED}), encoding="utf-8"
        )
        for role, tensors in weights.items():
            (partial / f"{role}.safetensors").write_bytes(save(tensors))
    for checkpoint in checkpoints:
        checkpoint.unlink()


def _encode(
    source: Sequence[str], target: Sequence[str], settings: RerankSettings
) -> tuple[Manifest, Sentences, Sentences]:
    pairs = [
        (given, wanted)
        for given, wanted in zip(source, target, strict=True)
        if len(split_tokens(given)) <= MAX_WORDS and 0 < len(split_tokens(wanted)) <= MAX_WORDS
    ]
    if not any(settings.models == ("lm",) or split_tokens(given) for given, _ in pairs):
        raise UserError(f"there is no pair to train on: each side needs from 1 to {MAX_WORDS} words")
    if skipped := len(source) - len(pairs):
        logger.info("Skipped %d pairs with no target, or with a side over %d words", skipped, MAX_WORDS)
    source, target = zip(*pairs, strict=True)
    manifest = Manifest(
        settings=settings,
        source=Vocabulary.of(map(split_tokens, source), settings.vocabulary),
        target=Vocabulary.of(map(split_tokens, target), settings.vocabulary),
    )
    return (
        manifest,
        manifest.source.encode(map(split_tokens, source)),
        manifest.target.encode(map(split_tokens, target)),
    )


def _inherited(role: Role, earlier: dict[Role, Tensors], settings: RerankSettings) -> Tensors:
    """A head start from a network that is already trained."""
    ours, theirs = "embedding.weight", "encoder.embedding.weight"
    if role == "forward" and "lm" in earlier and settings.cell == "lstm":
        return {ours: earlier["lm"][ours]}
    if role == "backward" and "forward" in earlier:
        return earlier["forward"]
    if role == "inverse" and "forward" in earlier:
        return {ours: earlier["forward"][theirs], theirs: earlier["forward"][ours]}
    return {}


def _train(network: Network, plan: Plan, examples: Examples, checkpoint: Path, role: Role) -> Tensors:
    order = np.random.default_rng(plan.seed).permutation(len(examples))
    held = min(HELD_OUT, len(examples) // 50)
    held_out, batches = examples[order[:held]], Batches(examples[order[held:]], plan.batch_words, plan.seed)
    trainer = Trainer(network, plan)

    def loss(update: int) -> torch.Tensor:
        batch = batches[update]
        return -LOSS_SCALE * network.forward(Padded(batch.predicted, trainer.device), batch.given).sum()

    def perplexity() -> float:
        total = log_probabilities(network, held_out, plan.batch_words).sum()
        return math.exp(-total / (held_out.predicted.lengths + 1).sum())

    trainer.run(loss, checkpoint, f"{role} model", perplexity if held else None)
    result = f", held-out perplexity {min(trainer.perplexities):.2f}" if held else ""
    logger.info("Trained the %s model: %d updates%s", role, trainer.done, result)
    return {name: value.to("cpu", torch.float16) for name, value in network.state_dict().items()}
