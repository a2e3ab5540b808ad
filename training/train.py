"""Train one network. A stopped run goes on from its checkpoint."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.examples import RUN, example
from training.model import UNet
from training.optimiser import Muon
from training.recipes import Recipe, Source
from training.stacks import Stack

EXAMPLES = 4  # in one step
DECAY_SHARE = 0.45  # the last part of the run, over which the learning rate falls to nothing
GENTLE = 0.45  # the strength of the random changes in a recipe's gentle steps
CHECKPOINT_STEPS = 250


def loss_of(logits: Tensor, shares: Tensor) -> Tensor:
    """Cross-entropy plus the soft Dice loss of each example."""
    logs = logits.float().log_softmax(1)
    found = logs.exp()
    overlap, total = (
        part.sum((2, 3)).view(EXAMPLES, RUN, -1).sum(1) for part in (found * shares, found * found + shares * shares)
    )
    return -2 * (logs * shares).sum(1).mean() + 1 - ((2 * overlap + 50) / (total + 50))[:, 1:].mean()


def start_from(network: UNet, checkpoint: Path) -> None:
    """Take over another network's weights wherever the shapes agree."""
    own = network.state_dict()
    other = torch.load(checkpoint)["network"]
    network.load_state_dict({key: value for key, value in other.items() if value.shape == own[key].shape}, strict=False)


def _draw(sources: list[Source], random: np.random.Generator, *, with_validation: bool) -> Stack:
    source = sources[random.choice(len(sources), p=[source.share for source in sources])]
    stacks = [stack for stack in source.stacks if with_validation or not stack.validation]
    return stacks[random.integers(len(stacks))]


def train(recipe: Recipe, sources: list[Source], checkpoint: Path, *, steps: int, start: Path | None) -> None:
    """Validation cases stay out while the learning rate is constant, and join for its decay."""
    network = UNet(recipe.channels, recipe.classes, recipe.widths).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        start_from(network, start)
    kernels = [p for name, p in network.named_parameters() if p.ndim == 4 and not name.startswith(("head", "down1.0"))]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    muon, adam = Muon(kernels, 0.01, 0.03), torch.optim.AdamW(others, 0.003, weight_decay=0.01, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    parts = {"network": network, "average": average, "muon": muon, "adam": adam}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    random = np.random.default_rng(done)
    torch.manual_seed(done)
    index = torch.arange(EXAMPLES * RUN)
    before, after = index - (index % RUN > 0).long(), index + (index % RUN < RUN - 1).long()
    losses, clock = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        decay = min((1 - step / steps) / DECAY_SHARE, 1)
        for optimiser, rate in ((muon, 0.01), (adam, 0.003)):
            optimiser.param_groups[0]["lr"] = rate * min(step / 100, decay)
        strength = GENTLE if step > steps - recipe.gentle_steps else 1.0
        drawn = (_draw(sources, random, with_validation=decay < 1) for _ in range(EXAMPLES))
        inputs, shares = zip(*(example(recipe, stack, random, strength) for stack in drawn), strict=True)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(torch.cat(inputs).contiguous(memory_format=torch.channels_last), before, after)
        loss = loss_of(logits.contiguous(), torch.cat(shares))
        network.zero_grad()
        loss.backward()
        muon.step()
        adam.step()
        losses.append(loss.item())
        if step % 5 == 0:
            average.update_parameters(network)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            draft = checkpoint.with_suffix(".part")
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, draft)
            draft.replace(checkpoint)
            print(f"step {step} of {steps}: loss {np.mean(losses):.4f}, {time.monotonic() - clock:.0f} s", flush=True)
            losses.clear()
