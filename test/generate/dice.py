"""The random choices that a seed stands for."""

import random
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TypeVar

Item = TypeVar("Item")


class Machine(Enum):
    HOST = "host"
    # Only the compilers first on PATH can build for these.
    LINUX = "linux"
    # It has no threads, exceptions, signals or shared libraries.
    WASM = "wasm"


class Dice:
    def __init__(self, seed: int, machine: Machine) -> None:
        self.seed = seed
        self.is_host = machine is Machine.HOST
        self.is_wasm = machine is Machine.WASM
        self._random = random.Random(seed)
        self._names = 0

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def between(self, low: int, high: int) -> int:
        return self._random.randint(low, high)

    def times(self, low: int, high: int) -> range:
        return range(self.between(low, high))

    def pick(self, items: Sequence[Item]) -> Item:
        return self._random.choice(items)

    def some(self, items: Iterable[Item], low: int, high: int) -> list[Item]:
        """One feature can make xlto keep everything, so each program uses only a few."""
        pool = list(items)
        return self._random.sample(pool, min(len(pool), self.between(low, high)))

    def maybe(self, probability: float, text: str) -> str:
        return text if self.chance(probability) else ""

    def number(self) -> int:
        return self.between(1, 999)

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"
