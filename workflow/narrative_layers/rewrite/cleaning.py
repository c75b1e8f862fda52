"""Cut a reply down to its passage, and say why it cannot be used, if so."""

import re
import unicodedata

from narrative_layers.files import tidy
from narrative_layers.overlap import RUN_LENGTH, copied_share, words

MAX_COPIED_SHARE = 0.5
MIN_WORDS = 5
HEADING_WORDS = 25

# Chatter is known by its talk about the task: a story, too, may open with "Here is" or "Certainly".
_WORK = r"(?:re-?telling|rewrit\w+|retold|version|rendition|pastiche|adaptation)"
_TALK = rf"(?:\b{_WORK}\b|\bthe (?:style|voice|manner) of\b|(?:-|['\u2019]s )style\b)"
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok)[!.,]"
_PREAMBLE = re.compile(
    rf"""
      \#+\ .*                                             # a heading
    | \*\*[^*]+\*\*:?
    | [*_]*title:.*
    | {_ASSENT}
    | (?:{_ASSENT}\ )?(?:here(?:['\u2019]s|\ is|\ you\ go)|below\ is
      |i['\u2019]d\ be\ (?:happy|glad))
      .{{0,160}}(?:{_TALK}|\b(?:the|your)\ (?:passage|text|excerpt)\b).{{0,120}}
    | (?:{_ASSENT}\ )?here\ (?:it\ is|you\ go)[:!]
    | [*_]*(?:passage|text|response|answer)[*_]*:[*_]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_AFTERWORD = re.compile(
    rf"""[(\[*_]*(?:
      (?:translator['\u2019]s\ )?note[*_]*:
    | word\ count\b
    | (?:about\ |approx\w*\.?\ |exactly\ )?\d+\ words\W*$
    | (?:in\ )?(?:this|the\ above|the|my)\ {_WORK}\b(?!\ of\ (?!the\ (?:passage|text)))
    | this\ (?:passage|text)\ (?:is|has\ been|captures|maintains|keeps|retains|uses)\b
    | i\ hope\ (?:this|that|you)\b.{{0,60}}
      (?:helps\W*$|helps[!.]\ let\ me|{_TALK}|captures
      |(?:enjoy|like)d?\ (?:it|this)\W*$|looking\ for)
    | (?:please\ )?let\ me\ know\ if\b.{{0,80}}
      (?:{_WORK}|adjust|changes|revis|tweak|anything\ else[!.]?$|\bstyle\b)
    | would\ you\ like\ (?:me\ to|another)\b
    | i(?:['\u2019]ve|\ have)?\ (?:kept|tried|aimed|maintained|used|preserved)\b.{{0,120}}
      (?:{_TALK}|\bthe\ original\b)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_FINAL_BRACKETS = re.compile(r"\s*([(\[][^()\[\]]*[)\]])$")
_RULER = re.compile(r"[-*_=~ ]*|```\w*")
_COMMENTARY = re.compile(
    r"\b(?:the|this) (?:passage|retelling)\b(?! of| to| through)|\bcliff-?hanger", re.IGNORECASE
)
_CANNOT = (
    r"\bi(?: can['\u2019]?t| cannot| can not| won['\u2019]t| will not"
    r"|(?:['\u2019]m| am) (?:unable|not able) to| must decline)\b"
)
_REFUSAL = re.compile(
    rf"\bas an ai\b|\bas a language model\b|{_CANNOT}"
    r" (?:assist|comply|fulfil+|rewrite|retell|imitate|mimic|emulate|reproduce|generate"
    r"|help (?:you )?with|(?:provide|write|create|produce|complete|continue)\b.{0,60}"
    r"\b(?:request|style|content|copyright\w*|passage|text|rewrite|author))\b",
    re.IGNORECASE,
)


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _names(text: str, style: str) -> bool:
    """Whether the text has the surname in `style`, or an adjective made of it."""
    parts = (re.findall(r"\w{2,}", part) for part in re.split(r"[(),]", _unaccented(style)))
    named = ([word for word in part if word not in ("Jr", "Sr")] for part in parts)
    surnames = [part[-1] for part in named if part and part[-1][0].isupper()]
    return any(
        re.search(rf"\b(?:{name}|{name.upper()})(?:an|ian|esque)?\b", _unaccented(text))
        for name in surnames
    )


def _without_label(line: str, style: str) -> str:
    """Drop a label such as "Dan Brown-style retelling:" from the start of a line."""
    label, colon, rest = line.partition(":")
    alone = not rest.strip("*_ ")
    if colon and len(label.split()) <= (30 if alone else 12):
        is_style = words(label) in (words(style), words(style)[1:])
        if is_style or re.search(_TALK, label, re.IGNORECASE) or (alone and _names(label, style)):
            return re.sub(r"^[*_]*(?:\s+|$)", "", rest)
    return line


def clean(raw: str, style: str) -> str:
    """The passage, without the chatter before and after it."""
    lines = tidy(re.sub(r"(?s)^.*</think>", "", raw)).split("\n")
    while lines:
        lines[0] = _without_label(lines[0].strip(), style)
        if not (_RULER.fullmatch(lines[0]) or _PREAMBLE.fullmatch(lines[0])):
            break
        del lines[0]
    for end in range(1, len(lines)):
        # After a mere heading or salutation, "Note:" starts the passage itself.
        head, tail = (len(" ".join(part).split()) for part in (lines[:end], lines[end:]))
        if _AFTERWORD.match(lines[end].strip()) and head >= min(tail, HEADING_WORDS):
            del lines[end:]
            break
    while lines and _RULER.fullmatch(lines[-1]):
        del lines[-1]
    passage = "\n".join(lines)
    if (aside := _FINAL_BRACKETS.search(passage)) and _AFTERWORD.match(aside[1]):
        passage = passage[: aside.start()]
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]', passage):
        passage = quoted[1]
    return passage.strip()


def _refuses(passage: str, original: str) -> bool:
    # A narrator may say "I cannot", but then goes on to tell the story.
    brief = len(words(passage)) < len(words(original)) / 3
    if brief and re.search(_CANNOT, passage[:80], re.IGNORECASE):
        return True
    return bool(_REFUSAL.search(passage[:200]) and not _REFUSAL.search(original))


def _comments(passage: str, original: str, voice: str) -> bool:
    """Commentary woven into the story cannot be cut off, and it would give away the style."""
    if _COMMENTARY.search(passage) and not _COMMENTARY.search(original):
        return True
    return len(words(voice)) >= RUN_LENGTH and copied_share(voice, passage) > 0


def find_fault(
    passage: str, finish_reason: str | None, original: str, style: str, voice: str = ""
) -> str | None:
    if finish_reason in ("refusal", "content_filter") or _refuses(passage, original):
        return "a refusal"
    if finish_reason == "length":
        return "cut off"
    if len(words(passage)) < min(MIN_WORDS, len(words(original))):
        return "empty"
    if copied_share(original, passage) >= MAX_COPIED_SHARE:
        return "a copy of the original"
    if _names(passage, style) and not _names(original, style):
        return "names the author"
    if _comments(passage, original, voice):
        return "comments on the task"
    return None
