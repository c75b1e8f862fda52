"""Support for stored replies in format 1, so that they need not be requested again.

They differ from format 2 in three ways. The model was not asked to mark where its retelling starts
and ends. The request includes the token limit, and counts the excerpt's words by spaces. And the
stored `text` may be in a user's results already, so it is kept where it safely can be.
"""

import re
from dataclasses import replace

from narrative_layers.corpus.overlap import words
from narrative_layers.rewrite.cleaning import Passage, extract
from narrative_layers.rewrite.doubts import RULER, SURELY_STORY, shared_fragments
from narrative_layers.rewrite.tasks import Request, Task

_ANNOUNCES = re.compile(r"(?i)!$|retell|rewrit|version|passage|style")


def request(task: Task, attempt: int) -> Request:
    """The task's request in format 1, apart from the token limit."""
    return task.request(attempt, excerpt_words=len(task.excerpt.split()))


def are_mere_remarks(head: str, tail: str, text: str, excerpt: str) -> bool:
    """Whether `head` only announces the text, `tail` is one paragraph at most, and neither tells
    any of the story."""
    last_line = head.rstrip("\n").rpartition("\n")[2]
    return (
        (not head or (head.endswith("\n") and bool(_ANNOUNCES.search(last_line))))
        and "\n\n" not in RULER.sub("", tail).strip()
        and shared_fragments(f"{head} {tail}", excerpt, text) < SURELY_STORY
    )


def passage(raw: str, stored_text: str, task: Task) -> Passage:
    """The stored text may lack lines that `extract` would keep. If those are only the model's
    remarks, they stay out, so that the user's corpus does not change."""
    found = extract(raw, task.style)
    if stored_text != found.text:
        shorter = extract(stored_text, task.style).text
        if shorter and shorter in found.text:
            head, _, tail = found.text.partition(shorter)
            if are_mere_remarks(head, tail, shorter, task.excerpt):
                found = replace(found, text=shorter)
    return replace(found, trusted=words(stored_text) == words(found.text))
