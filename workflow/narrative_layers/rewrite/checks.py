"""Decide whether a rewriter's reply can go into the corpus, or must be requested again.

`find_fault` checks the passage, which is the retelling as cut out of the reply, against the excerpt
and the voice note, which is the prompt's sentence on the author's style. docs/rewriting.md has the
error rates.
"""

import re
from functools import lru_cache

from narrative_layers.corpus.overlap import copied_share, fragments, spelt_out, word_runs, words
from narrative_layers.rewrite.cleaning import START, Passage
from narrative_layers.rewrite.doubts import find_doubt, has_outer_remark, stops_mid_sentence
from narrative_layers.rewrite.faults import Fault
from narrative_layers.rewrite.names import names_author
from narrative_layers.rewrite.tasks import Task

MAX_COPIED_SHARE = 0.5  # of the excerpt's four-word runs
MAX_REPEATED_SHARE = 0.2  # of the passage's four-word runs, beyond what the excerpt repeats
# A passage echoes the voice note if it takes one long phrase from it, or too many long words.
PHRASE_LETTERS = 12
LONG_WORD_LETTERS = 5
RARE_WORD_LETTERS = 7
MAX_BORROWED_WORDS = 3

_NORMAL_ENDS = ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed")
_FAULTY_ENDS = {
    **dict.fromkeys(("length", "model_length", "max_tokens"), Fault.CUT_OFF),
    **dict.fromkeys(("refusal", "content_filter", "safety", "recitation"), Fault.REFUSAL),
}
_MARKUP = re.compile(
    r"(?i:<\||\|>|</?[a-z_]+(?::[a-z_]+)?>|\[/?(?:think\w*|thought|inst)\])|```"
    r"|\A[a-z]{4,}[A-Z]"  # the name of a channel whose tags were stripped: "analysisWe need"
)
_NUMBERED = re.compile(r"(?m)^([^\W\d]+) ?([12AB一二])(?![^\W\d])[^.。\n]{0,40}$")
_COMMENTARY = re.compile(
    r"""(?ix) \bretelling\b | \b(?:the|this|my)\ rewrite\b | \bcliff-?hanger | \bword\ count\b
    | \bthis\ version\ (?:captures|keeps|maintains|retains|uses)\b | \bnote:\W+i\b
    | \bthis\ passage(?:,|\ is\b) | \bthat\ the\ passage\ is\b
    | \bth(?:e|is)\ passage(?:\ \w+ly)?\ (?:ends\ (?:here|with|abruptly)|conclude[sd]|captures
        |describes|highlights|recounts|suggests?)\b
    | \b(?:want|you\ like)\ me\ to\ (?:make\ it|adjust|rewrite|revise|try\ another)\b[^"”]{0,999}+$
    | \bfeel\ free\ to\ (?:ask|request)\b[^"”\n]{0,999}+$"""
)
# Most refusals fail `_tells_story`. This finds those that refuse, and then tell it all the same.
_REFUSAL = re.compile(
    r"\bas an ai\b|\bas a language model\b|\bi(?: can['\u2019]?t| cannot| can not| won['\u2019]t"
    r"| will not|(?:['\u2019]m| am) (?:unable|not able) to| must decline)"
    r" (?:assist|comply|fulfil+|rewrite|retell|imitate|mimic|emulate|reproduce|generate"
    r"|help (?:you )?with|(?:provide|write|create|produce|complete|continue)\b.{0,60}"
    r"\b(?:request|style|content|copyright\w*|passage|text|rewrite|author))\b",
    re.IGNORECASE,
)


def _fault_of_ending(passage: Passage, finish_reason: str | None, excerpt: str) -> Fault | None:
    if not finish_reason:  # some servers give none
        whole = passage.marked or not stops_mid_sentence(passage.text, excerpt)
        return None if whole else Fault.UNFINISHED
    reason = finish_reason.lower()
    return None if reason in _NORMAL_ENDS else _FAULTY_ENDS.get(reason, Fault.UNFINISHED)


def _repeated_share(text: str) -> float:
    runs = word_runs(words(text))
    return 1 - len(set(runs)) / len(runs) if runs else 0


def _tells_story(text: str, excerpt: str, min_overlap: float) -> bool:
    story = fragments(excerpt)
    # In the other scripts that were measured, texts share half as many five-character fragments.
    is_latin = 2 * len(excerpt.encode("ascii", "ignore")) > len(excerpt)
    return len(fragments(text) & story) >= len(story) * min_overlap / (1 if is_latin else 2)


def _offers_versions(passage: Passage) -> bool:
    """A second marked passage, or "Option 1" and "Option 2" in any language, each with a text."""
    labels = list(_NUMBERED.finditer(passage.text))
    if len(labels) > 1 and labels[0].start() == 0 and labels[0][1] == labels[1][1]:
        between = passage.text[labels[0].end() : labels[1].start()]
        return len(words(between)) > 3 * len(words(labels[0][0]))
    return START in passage.after


@lru_cache(maxsize=256)
def _phrases(voice: str) -> list[str]:
    """The stretches of a voice note that are too long to recur by chance."""
    tokens, phrases = spelt_out(voice).split(), []
    for start in range(len(tokens)):
        for end in range(start + 2, len(tokens) + 1):
            lengths = [len(token) for token in tokens[start:end]]
            is_distinctive = len(lengths) > 2 or min(lengths) >= LONG_WORD_LETTERS
            if is_distinctive and sum(lengths) >= PHRASE_LETTERS:
                phrases.append(f" {' '.join(tokens[start:end])} ")
                break
    return phrases


def _echoes(text: str, voice: str, excerpt: str) -> bool:
    """Whether the text takes wording from the prompt's note on the style."""
    written, given = f" {spelt_out(text)} ", f" {spelt_out(excerpt)} "
    borrowed = set(words(voice)).intersection(words(text)).difference(words(excerpt))
    return sum(len(word) >= RARE_WORD_LETTERS for word in borrowed) > MAX_BORROWED_WORDS or any(
        phrase in written and phrase not in given for phrase in _phrases(voice)
    )


def find_fault(
    passage: Passage, finish_reason: str | None, task: Task, *, lenient: bool = False
) -> Fault | None:
    """The first reason to reject the passage, or None if it is usable."""
    text, excerpt = passage.text, task.excerpt

    def adds(pattern: re.Pattern[str], part: str) -> bool:
        return bool(pattern.search(part) and not pattern.search(excerpt))

    if fault := _fault_of_ending(passage, finish_reason, excerpt):
        return fault
    if adds(_REFUSAL, passage.before + text[:200]):
        return Fault.REFUSAL
    if not (length := len(words(text))):
        return Fault.EMPTY
    if adds(_MARKUP, text):
        return Fault.MARKUP
    if _repeated_share(text) > _repeated_share(excerpt) + MAX_REPEATED_SHARE:
        return Fault.LOOP
    if not _tells_story(text, excerpt, task.rewriter.min_overlap):
        return Fault.OTHER_STORY
    shortest, longest = (ratio * len(words(excerpt)) for ratio in task.rewriter.length_range)
    if not shortest <= length <= longest:
        return Fault.TOO_SHORT if length < shortest else Fault.TOO_LONG
    if copied_share(excerpt, text) >= MAX_COPIED_SHARE:
        return Fault.COPY
    if _offers_versions(passage):
        return Fault.OPTIONS
    if names_author(text, task.style) and not names_author(excerpt, task.style):
        return Fault.NAMES_AUTHOR
    if _echoes(text, task.voice, excerpt):
        return Fault.ECHOES_VOICE
    if adds(_COMMENTARY, text):
        return Fault.COMMENTS
    if has_outer_remark(text, f"{excerpt} {task.voice}"):
        return Fault.UNCLEAR_EDGES
    return None if passage.trusted else find_doubt(passage, excerpt, lenient)
