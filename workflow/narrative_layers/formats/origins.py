"""The small files that say where a corpus, its vectors and its results came from."""

from enum import StrEnum
from typing import Any, TypedDict


class Origins(TypedDict):
    """work/origins.json."""

    originals: dict[str, str]  # by narrative
    faults: dict[str, list[str]]  # by text id: why earlier replies were rejected
    usage: Usage | None  # None for the user's own texts
    usage_by_group: dict[str, Usage]  # of each rewriter; an only one has the group ""
    reading: Reading | None  # None for rewrites


class Reason(StrEnum):
    """Why words were removed from a file. Each is a column of cleaning.csv."""

    LICENCE = "licence"
    OUTSIDE_BOUNDS = "outside_start_and_end"
    FRONT_MATTER = "front_matter"
    BACK_MATTER = "back_matter"
    HEADINGS = "headings"
    EPIGRAPHS = "epigraphs_and_summaries"
    NOTES = "notes"
    SPEAKERS = "speakers"
    DIRECTIONS = "stage_directions"
    RUNNING_HEADS = "running_heads"


class Reading(TypedDict):
    """What was done to the user's own table or folder, and what looked wrong in it."""

    is_folder: bool
    files: int
    passages: dict[str, Any] | None  # the settings by which its works were cut
    words_kept: int
    words_removed: dict[str, int]  # by reason
    remarks: list[str]  # whole sentences, as are the doubts
    doubts: list[str]


class Usage(TypedDict):
    served_models: list[str]
    prompt_tokens: int
    completion_tokens: int
    rewrites: int
    asked_for_markers: int  # of the rewrites; a reply in format 1 was requested without them
    rejected: dict[str, int]  # replies, by reason


class Embedded(TypedDict):
    """embeddings/ENCODER/embedding.json. It also holds the attributes of the layer files."""

    encoder: str
    revision: str
    precision: str
    device: str
    layers: int
    truncated: list[str]  # text ids
    unknown_tokens: dict[str, tuple[int, int]]  # by text id, if it has any: how many, of how many


class Alteration(TypedDict):
    """What became of one ablation of the texts."""

    applies: bool
    note: str


class Prompts(TypedDict):
    """What the rewriter was told."""

    system: str | None
    template: str
    voices: dict[str, str]  # by style: the notes that were really sent


class Rewritten(Usage, Prompts):
    """What one rewriter was told, and what came of it."""


class Provenance(TypedDict):
    """provenance.json."""

    format_version: int
    config: dict[str, Any]
    input_sha256: dict[str, str]
    corpus_sha256: str
    model_written_stand_ins: list[str]
    readings: dict[str, Reading]  # of the `corpus` and the `reference`, where there is one
    rewriter: Usage | None  # of all rewriters together
    prompts: Prompts | None  # of the first
    rewriters: dict[str, Rewritten]  # by group
    encoders: list[dict[str, Any]]  # as Embedded, with counts in place of the texts' ids
    versions: dict[str, str]
