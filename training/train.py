"""Train one network, on a CUDA GPU where there is one. A stopped run goes on from its checkpoint."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from training.bank import Bank
from training.examples import Examples
from training.model import UNet
from training.recipes import Recipe, Source
from training.trainer import Trainer

CHECKPOINT_SECONDS = 30


def start_from(network: UNet, checkpoint: Path) -> None:
    """Take over another network's weights wherever the shapes agree."""
    own = network.state_dict()
    other = torch.load(checkpoint, map_location="cpu")["network"]
    network.load_state_dict({key: value for key, value in other.items() if value.shape == own[key].shape}, strict=False)


def train(recipe: Recipe, sources: list[Source], checkpoint: Path, *, steps: int, start: Path | None) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
        torch.cuda.set_stream(torch.cuda.Stream())  # the default one cannot be recorded
    saved: dict[str, Any] = torch.load(checkpoint, map_location=device) if checkpoint.exists() else {"step": 0}
    bank = Bank(list({id(stack): stack for source in sources for stack in source.stacks}.values()), device)
    trainer = Trainer(Examples(recipe, sources, bank, np.random.default_rng()), device)
    parts: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "network": trainer.network,
        "muon": trainer.muon,
        "adam": trainer.adam,
    }
    if saved["step"]:
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    elif start:
        start_from(trainer.network, start)
    saved_at = time.monotonic()
    for step in range(saved["step"] + 1, steps + 1):
        trainer.step(step / steps)
        if step == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            draft = checkpoint.with_suffix(".part")
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, draft)
            draft.replace(checkpoint)
            print(f"step {step} of {steps}: loss {trainer.loss.item():.4f}", flush=True)
            saved_at = time.monotonic()
