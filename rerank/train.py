"""From a parallel corpus to a folder of networks."""

import logging
import math
import sys
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from safetensors.torch import save

from f2s.align.aligner import align_corpus
from f2s.align.links import Link
from f2s.errors import UserError
from f2s.folders import Folder
from f2s.neural.device import choose_device, running_on
from f2s.neural.lexicon import Lexicon
from f2s.neural.sentences import Vocabulary
from f2s.neural.training import LOSS_SCALE, Batches, Examples, Plan, Trainer, checkpoint_key
from f2s.rerank.manifest import Manifest
from f2s.rerank.pretrained import Pretrained
from f2s.rerank.roles import Roles
from f2s.rerank.settings import LEXICON, MANIFEST, PRETRAINED, RERANKER, RerankSettings, Role
from f2s.text.lines import check_parallel, split_tokens
from f2s.workers import Workers

logger = logging.getLogger(__name__)

Tensors = dict[str, torch.Tensor]
Linked = Iterable[tuple[str, str, Sequence[Link]]]
"""Lines of tokens, and their links."""

MAX_WORDS = 250
"""Pairs with a longer side are skipped."""
HELD_OUT = 500
"""Pairs kept back for early stopping, or one in 50 if that is fewer."""
BATCH_WORDS = {"cpu": 5000, "cuda": 8000}
_PRETRAINED_WORDS = 600
_UNSTORED = {"forward_updates", "least_passes", "scorers"}
"""Settings that say nothing of a trained network."""


def plan_for(role: Role, words: int, settings: RerankSettings, device: torch.device) -> Plan:
    """`words` are those of the corpus's two sides. The network that leads the search gets the most."""
    batch_words = settings.batch_words or BATCH_WORDS[device.type]
    leads = role == "forward" or (role == "lm" and "forward" not in settings.models)
    if settings.updates:
        updates: float = settings.updates / (1 if role in ("lm", "forward") else 2)
    elif device.type == "cuda":
        updates = min(15 * words / batch_words, 20_000) / (1 if leads else 2)
    else:
        if (most := settings.forward_updates if role == "forward" else None) and not settings.batch_words:
            batch_words *= 1 + (6 * words > 2 * batch_words * most)  # Larger ones cost a fifth less a word.
        updates = min(6 * words / batch_words, most or min(1200 * (words / 1e6) ** 0.65, 8500))
        updates = updates if leads else min(updates / 2, 1200 if role == "lm" else 600)
    return Plan(
        math.ceil(updates), batch_words, settings.seed, 1e-2, least_rows=32, decay=0.05, row_rate=0.05
    )


def plans_for(words: int, settings: RerankSettings, device: torch.device) -> dict[Role, Plan]:
    """lm reads only one side. Unlike the others, it cannot start from forward's weights."""
    plans = {role: plan_for(role, words, settings, device) for role in settings.models}
    is_optional = "models" not in settings.model_fields_set and {"lm", "forward"} <= set(plans)
    if is_optional and plans["lm"].updates * plans["lm"].batch_words < settings.least_passes * words / 2:
        del plans["lm"]
    return plans


def dropout_for(role: Role, passes: float) -> float:
    """The more often a network sees its data, the more it needs."""
    return float(np.clip((0.1 if role == "lm" else 0.075) * math.log2(passes / 1.5), 0.0, 0.4))


def train_models(
    source: Sequence[str],
    target: Sequence[str],
    folder: Path,
    work: Path,
    settings: RerankSettings | None = None,
    threads: int = 1,
    linked: Linked | None = None,
    languages: tuple[str, str] | None = None,
) -> None:
    """Train on lines of tokens, and write `folder` whole at the end.

    A target line with an empty source serves the language model alone. The lexicon is made from `linked`, or
    else from an alignment of these lines. A pre-trained model reads text as `languages` write it.

    Until the end `work` holds checkpoints. Given the same data, settings and device, a second call resumes
    from them to the same result.
    """
    settings = settings or RerankSettings()
    check_parallel(("the source", len(source)), ("the target", len(target)))
    (stored := Folder(folder, RERANKER)).check()
    if work.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"checkpoints cannot go inside {folder}: name a folder beside it")
    device = choose_device(settings.device)
    texts = _usable(source, target, settings)
    ours, theirs = (Vocabulary.of(map(split_tokens, text), sys.maxsize, least=1) for text in texts)
    source_sentences, target_sentences = (
        ours.encode(map(split_tokens, texts[0])),
        theirs.encode(map(split_tokens, texts[1])),
    )
    manifest = Manifest(settings=settings, source=ours, target=theirs, languages=languages)
    foreign = Pretrained(settings.pretrained, manifest) if settings.pretrained else None

    words = len(source_sentences.tokens) + len(target_sentences.tokens) + len(target_sentences)
    plans = plans_for(words, settings, device)
    if left_out := [role for role in settings.models if role not in plans]:
        logger.info("Left out, since their budget is too small for the corpus: %s", ", ".join(left_out))
    manifest.settings = settings.model_copy(update={"models": tuple(plans)})
    described = manifest.model_dump_json(
        exclude={"settings": {"preset", "device", "nbest", "shortlist", "beam", *_UNSTORED}}
    )
    lexicon = None
    if set(plans) - {"lm"}:
        linked = linked or zip(
            *texts, align_corpus(texts[0], texts[1], workers=Workers(threads)), strict=True
        )
        lexicon = _lexicon(linked, ours, theirs)
    links = lexicon and zlib.crc32(lexicon.counts.numpy().data)
    key = checkpoint_key(described, plans, device.type, links, source_sentences, target_sentences)

    roles, weights = Roles(manifest, lexicon), dict[Role, Tensors]()
    checkpoints = {name: work / f"checkpoint-{name}-{key}.safetensors" for name in (*plans, PRETRAINED)}
    with running_on(device, threads):
        for role, plan in plans.items():
            used = slice(settings.lm_sentences) if role == "lm" else np.flatnonzero(source_sentences.lengths)
            examples = roles.examples(role, source_sentences, target_sentences)[used]
            torch.manual_seed(plan.seed + len(weights))
            network = roles.network(
                role, dropout_for(role, plan.updates * plan.batch_words / examples.sizes.sum())
            )
            network.load_state_dict(_inherited(role, weights), strict=False)
            likelihood = partial(roles.likelihood, role, network.to(device))
            _train(Trainer(network, plan), likelihood, examples, checkpoints[role], role)
            weights[role] = {
                name: value.to("cpu", torch.float16) for name, value in network.state_dict().items()
            }
        if foreign and settings.pretrained_updates:
            _fine_tune(foreign.to(device), texts, settings, checkpoints[PRETRAINED])
    with stored.writing(folder) as new:
        (new / MANIFEST).write_text(
            manifest.model_dump_json(exclude={"settings": _UNSTORED}), encoding="utf-8"
        )
        for role, tensors in weights.items():
            (new / f"{role}.safetensors").write_bytes(save(tensors))
        if lexicon:
            (new / LEXICON).write_bytes(safetensors.numpy.save(lexicon.arrays()))
        if foreign:
            foreign.save(new / PRETRAINED)
    for checkpoint in checkpoints.values():
        checkpoint.unlink(missing_ok=True)


def _usable(source: Sequence[str], target: Sequence[str], settings: RerankSettings) -> list[Sequence[str]]:
    pairs = [
        (given, wanted)
        for given, wanted in zip(source, target, strict=True)
        if len(split_tokens(given)) <= MAX_WORDS and 0 < len(split_tokens(wanted)) <= MAX_WORDS
    ]
    if not any(set(settings.models) <= {"lm"} or split_tokens(given) for given, _ in pairs):
        raise UserError(f"there is no pair to train on: each side needs from 1 to {MAX_WORDS} words")
    if skipped := len(source) - len(pairs):
        logger.info("Skipped %d pairs with no target, or with a side over %d words", skipped, MAX_WORDS)
    return list(zip(*pairs, strict=True))


def _lexicon(linked: Linked, source: Vocabulary, target: Vocabulary) -> Lexicon:
    ours, theirs = array("i"), array("i")
    for given, wanted, links in linked:
        first, second = (
            source.numbers(split_tokens(given)).tolist(),
            target.numbers(split_tokens(wanted)).tolist(),
        )
        ours.extend([first[at] for at, _ in links])
        theirs.extend([second[at] for _, at in links])
    return Lexicon.of(np.array(ours), np.array(theirs), (len(source), len(target)))


def _inherited(role: Role, earlier: dict[Role, Tensors]) -> Tensors:
    """A head start from the forward model."""
    if role in ("lm", "forward") or not (forward := earlier.get("forward")):
        return {}
    ours, theirs = "target_vectors.table", "source_vectors.table"
    shared = {name: value for name, value in forward.items() if not name.startswith("sense")}
    return shared | {ours: forward[theirs], theirs: forward[ours]} if role == "inverse" else forward


def _fine_tune(
    model: Pretrained, texts: Sequence[Sequence[str]], settings: RerankSettings, checkpoint: Path
) -> None:
    plan = Plan(settings.pretrained_updates, _PRETRAINED_WORDS, settings.seed, 3e-4, muon=False, decay=0.01)
    enough = plan.updates * plan.batch_words // 4 + HELD_OUT
    order = np.random.default_rng(plan.seed).permutation(len(texts[0])).tolist()
    lines = [at for at in order if texts[0][at] or not model.translates][:enough]
    examples = model.examples(*([split_tokens(text[at]) for at in lines] for text in texts))
    _train(Trainer(model, plan), lambda batch: model.forward(batch).sum(), examples, checkpoint, PRETRAINED)


def _train(
    trainer: Trainer,
    likelihood: Callable[[Examples], torch.Tensor],
    examples: Examples,
    checkpoint: Path,
    name: str,
) -> None:
    plan = trainer.plan
    order = np.random.default_rng(plan.seed).permutation(len(examples))
    held = min(HELD_OUT, len(examples) // 50)
    held_out, batches = examples[order[:held]], Batches(examples[order[held:]], plan.batch_words, plan.seed)

    @torch.no_grad()
    def perplexity() -> float:
        parts = held_out.batches(min(plan.batch_words, 2000), np.arange(held))
        total = sum(float(likelihood(held_out[part])) for part in parts)
        return math.exp(-total / (held_out.predicted.lengths + 1).sum())

    trainer.run(
        lambda update: -LOSS_SCALE * likelihood(batches[update]),
        checkpoint,
        f"{name} model",
        perplexity if held else None,
    )
    result = f", held-out perplexity {min(trainer.perplexities):.2f}" if held else ""
    logger.info("Trained the %s model: %d updates%s", name, trainer.done, result)
