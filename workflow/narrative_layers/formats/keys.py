"""The keys that identify a result (encoder, pooling and layer), and the names that figures and the
report show. A model's path is shortened there, so that no user's folders are published."""

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypedDict

TABLES = (
    *("gdv", "projections", "evidence", "controls", "contrasts", "quality"),
    *("confusion", "attributions", "predictions", "units", "lengths", "works", "words"),
)

GIVEN = "given"  # in place of a pooling, for vectors that come as a file


def is_vector_file(encoder: str) -> bool:
    return encoder.lower().endswith(".npy")


class ViewKey(TypedDict):
    encoder: str
    pooling: str


class LayerKey(ViewKey):
    layer: int


class Names(TypedDict):
    factors: dict[str, str]  # what a study calls "narrative" and "author"
    classes: dict[str, dict[str, str]]  # by factor, the title shown for each label
    encoders: dict[str, str]  # for those that are given as paths, a name that can be published
    by: str | None  # the label whose values are the groups
    within: str | None  # the label inside whose values authors are compared
    confidence: float  # of the intervals, which figures state


def is_private_path(name: str) -> bool:
    """Whether it tells of folders beyond the study's own."""
    path = PurePath(os.path.expanduser(name))  # noqa: PTH111 - Path's fails on a name like ~alias
    return path.is_absolute() or ".." in path.parts


def public_name(name: str) -> str:
    return PurePath(name).name if is_private_path(name) else name


def public_names(names: Sequence[str]) -> dict[str, str]:
    """For each private path, as few of its last parts as tell it from the other names."""
    paths = {name: PurePath(name).parts for name in names if is_private_path(name)}
    short: dict[str, str] = {}
    for count in range(1, max(map(len, paths.values()), default=0) + 1):
        short = {name: str(PurePath(*parts[-count:])) for name, parts in paths.items()}
        if len({short.get(name, name) for name in names}) >= len(set(map(PurePath, names))):
            break
    return short


def names_in(config: Mapping[str, Any]) -> Names:
    """From a validated config, as provenance.json holds it."""
    return {
        "factors": {"narrative": "narrative", "author": config["style_factor"]},
        "classes": {
            "narrative": {n["name"]: n["title"] or n["name"] for n in config["narratives"]},
            "author": {a["name"]: a["label"] or a["style"] for a in config["authors"]},
        },
        "encoders": public_names(config["encoders"]),
        "by": "rewriter" if len(config.get("rewriters", [])) > 1 else config.get("by"),
        "within": config.get("within"),
        "confidence": config["evidence"]["confidence"],
    }
