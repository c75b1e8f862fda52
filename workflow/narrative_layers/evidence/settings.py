"""The config's `evidence` section, and what the statistics get of it."""

from typing import Annotated

from pydantic import Field

from narrative_layers.section import Section


class _Statistics(Section):
    permutations: Annotated[int, Field(ge=19, le=99_999)] = 999
    confidence: Annotated[float, Field(gt=0.5, lt=1)] = 0.95
    folds: Annotated[int, Field(ge=2)] = 5


class Evidence(_Statistics):
    # It only adds jobs. The statistics are not told of it, so that setting it reruns none of them.
    random_weights: bool = False


class Settings(_Statistics):
    seed: int = 0  # the study's


DEFAULTS = Settings()
