"""The config's settings for the evidence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    permutations: int = 999
    confidence: float = 0.95
    folds: int = 5
    seed: int = 0
