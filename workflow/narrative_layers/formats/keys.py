"""What identifies a result, and what readers call it."""

from collections.abc import Mapping
from typing import Any, TypedDict

TABLES = ("gdv", "projections", "evidence", "controls", "quality")


class ViewKey(TypedDict):
    encoder: str
    pooling: str


class LayerKey(ViewKey):
    layer: int


class Names(TypedDict):
    factors: dict[str, str]  # what a study calls "narrative" and "author"
    classes: dict[str, dict[str, str]]  # by factor, the title shown for each label
    confidence: float  # of the intervals, which figures state


def names_in(config: Mapping[str, Any]) -> Names:
    """From a validated config, as provenance.json holds it."""
    return {
        "factors": {"narrative": "narrative", "author": config["style_factor"]},
        "classes": {
            "narrative": {n["name"]: n["title"] or n["name"] for n in config["narratives"]},
            "author": {a["name"]: a["label"] or a["style"] for a in config["authors"]},
        },
        "confidence": config["evidence"]["confidence"],
    }
