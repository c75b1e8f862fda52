"""Every reason for rejecting a reply."""

from collections.abc import Mapping
from enum import Enum
from typing import Any


class Fault(Enum):
    """Each has a label for messages and files, and a phrase that completes "if it ..."."""

    REFUSAL = "a refusal", "was a refusal"
    CUT_OFF = "cut off", "reached the token limit"
    UNFINISHED = "unfinished", "did not finish normally"
    EMPTY = "empty", "was empty"
    MARKUP = "stray markup", "held tags or reasoning that could not be set apart"
    LOOP = "a loop", "repeated itself in a loop"
    OTHER_STORY = (
        "not the excerpt's story",
        (
            "shared less than {min_overlap:g} of its excerpt's five-character runs "
            "(half that outside the Latin script)"
        ),
    )
    TOO_SHORT = "too short", "was under {length_range[0]:g} times its excerpt's length"
    TOO_LONG = "too long", "was over {length_range[1]:g} times its excerpt's length"
    COPY = "a copy of the original", "copied half or more of its excerpt's four-word runs"
    OPTIONS = "several versions", "offered several labelled versions"
    NAMES_AUTHOR = "names the author", "named the imitated author"
    ECHOES_VOICE = "repeats the voice note", "repeated the wording of any note on the style"
    COMMENTS = "comments on the task", "commented on the task"
    UNCLEAR_EDGES = "unclear start or end", "left it unclear where the retelling starts or ends"

    def __init__(self, label: str, phrase: str) -> None:
        self.label, self.phrase = label, phrase


def describe_checks(rewriter: Mapping[str, Any]) -> str:
    """A sentence for a methods section, on the checks that every reply gets in full."""
    faults = (fault for fault in Fault if fault is not Fault.UNCLEAR_EDGES)
    *others, last = (fault.phrase.format_map(rewriter) for fault in faults)
    return f"A reply was rejected if it {'; '.join(others)}; or {last}."
