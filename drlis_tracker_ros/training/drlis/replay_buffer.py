"""The store of past experience from which the actor and the critic learn."""

from __future__ import annotations

import torch
from torch import nn

from ...trackers.drlis.shapes import STATE
from .episodes import Experience


class ReplayBuffer(nn.Module):
    """A ring buffer of the last `size` rows of experience. It is a torch module so that a checkpoint holds it."""

    added: torch.Tensor
    """The number of rows that were ever added."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("added", torch.tensor(0))
        for name in Experience._fields:
            self.register_buffer(name, torch.zeros(size, *{"state": [STATE], "truth": [4]}.get(name, [])))

    @property
    def table(self) -> Experience:
        return Experience(*map(self.get_buffer, Experience._fields))

    def add(self, rows: Experience) -> None:
        index = (self.added + torch.arange(len(rows.state))) % len(self.table.state)
        for column, new in zip(self.table, rows, strict=True):
            column[index] = new
        self.added += len(index)

    def sample(self, count: int, device: str) -> tuple[Experience, Experience]:
        """Draws `count` rows at random, and returns them together with the row after each."""
        size = len(self.table.state)
        index = torch.randint(min(int(self.added), size), (count,))
        rows, next_rows = (
            Experience(*(column.to(device) for column in self.table.rows(chosen)))
            for chosen in (index, (index + 1) % size)
        )
        return rows, next_rows
