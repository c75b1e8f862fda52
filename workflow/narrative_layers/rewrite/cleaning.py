"""Cut the retelling out of a chat model's reply. The model is asked to put it between two markers,
but may omit them, or add reasoning, a title or remarks. Only what is surely not story is cut."""

import re
from dataclasses import dataclass

from narrative_layers.corpus.overlap import words
from narrative_layers.files import tidy
from narrative_layers.rewrite.names import is_name, surnames

START, END = "<retelling>", "</retelling>"
MARKER_INSTRUCTION = f"Begin your reply with {START} and end it with {END}."
TITLE_WORDS = 15
DEEPEST_EMPHASIS = 5  # as in **bold with *italics* inside**, which is 2

_THINK = "(?:think|thinking|thought|reasoning)"
# A reply without our markers can be parted from its reasoning only by such tags.
# Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
_REASONING = re.compile(
    rf"(?is)\s*+(?:[<\[]{_THINK}[>\]])?(?:(?![<\[]{_THINK}[>\]]).)*?[<\[]/{_THINK}[>\]]"
)
_ANY_TAG = re.compile(r"<[^<>\s]{1,40}>|\[/\w{1,40}\]")
_END_TOKENS = re.compile(r"(?:<\|\w+\|>|</s>|<end_of_turn>|<eos>)\s*$")
_NEXT_LINE = re.compile(r"\s*+(.{1,1000})")  # no opening is longer
_RULER = re.compile(r"[-*_=~ ]*|```\w*")
# The search for a closing star stops at the next opening one. Otherwise it takes quadratic time.
_EMPHASIS = re.compile(
    r"(?<![*\\])(\*{1,3})(?=[^\s*])((?:(?!\s\1[^\s*])[^\n])*?[^\s*])\1"
    r"|\b(_{1,2})([^\W_][^_\n]*)\3\b"
)
_NO_STOP = r"[^*.!?…:,\"”。\uff01\uff1f\uff1a।]"
_TITLE = re.compile(
    rf"#+ .*[^:]|\*\*[^*]*{_NO_STOP}\*\*|\*(?:[^*]* )?[A-Z]\w+\*|[*_]*(?:Title|TITLE):.*"
)

# A model's remarks on its task, in English. Cutting them saves a request when the markers are
# missing. The patterns must never match a story, but may miss a remark: the checks then reject it.
_WORK = r"(?:re-?telling|rewrite|rewritten|retold|pastiche)"
_STYLE = r"(?:in\ the\ (?:style|voice|manner)\ of|(?:-|['\u2019]s\ )style)"
_IN_SENTENCE = r"(?:[^.!?:\n]|(?<=\b\w)\.){0,160}"
_ASSENT = r"(?:(?:sure(?:\ thing)?|certainly|of\ course|absolutely|okay|alright)[!.,]\ (?:so\ )?)?"
_HERE_IS = rf"{_ASSENT}(?:here(?:['\u2019]s|\ is)|below\ is)\ {_IN_SENTENCE}"
# "Sure! Here is the passage in the style of ...:". AUTHOR is replaced by the author's names.
_OPENING = rf"""(?ix) [*_]*+ (?:
      {_HERE_IS} (?:\b{_WORK}|{_STYLE})\b {_IN_SENTENCE} (?::[*_]*|[.!]$)
    | {_HERE_IS} \b(?:(?:my|a)\ (?:version|attempt)|(?:how|as)\ {_IN_SENTENCE}AUTHOR)\b
      {_IN_SENTENCE} :[*_]*$
    | (?:(?:\S+\ ){{0,4}}\S+-style\ )? (?:retelling|rewrite|rewritten\ \w+) [*_]*:[*_]*
    | (?:{_ASSENT}here\ (?:it\ is|you\ go)|{_HERE_IS}passage|passage|response) [*_]*:[*_]*$
    )"""
_I_KEPT = r"i(?:['\u2019]ve|\ have)?\ (?:kept|tried|aimed|used)\b"
_NOTE = re.compile(
    rf"""(?ix) [(\[*_]* (?:
      word\ count\b | (?:about\ |approx\w*\.?\ |exactly\ )?\d+\ words\W*$
    | (?:note:\W+)? (?:in\ )?(?:this|the\ above|my)\ (?:retelling|rewrite|rewritten)\b(?!\ of)
    | (?<=\()note:\ {_I_KEPT}
    | (?:note:\W+)? {_I_KEPT} .* (?:\b{_WORK}|{_STYLE})\b
    )"""
)
# Offers of more help. They are cut only from the end, since a letter in the story could say the
# same above its signature.
_OFFER = re.compile(
    rf"""(?ix) i\ hope\ this\ (?:helps[!.]?$|helps[!.]\ let\ me\ know|.*\b{_WORK}\b)
    | (?:please\ )?let\ me\ know\ if\ you(?:['\u2019]d\ like|\ would\ like)\b
      .*\b(?:{_WORK}|version|adjust\w*|changes|revis\w+|tweak\w*)\b"""
)
_FINAL_BRACKETS = re.compile(r"([(\[][^()\[\]]*[)\]])$")


@dataclass(frozen=True)
class Passage:
    text: str
    before: str  # the words of the reply that are left out, apart from reasoning and a title
    after: str
    marked: bool  # the model said where it starts and ends
    trusted: bool = False  # it is known to be usable, so a doubt about its edges does not reject it


def _opening_length(line: str, style: str) -> int:
    """How many characters at the start of the line only announce the passage."""
    author = f"(?:{'|'.join(map(re.escape, [style, *surnames(style)]))})"
    if announcement := re.match(_OPENING.replace("AUTHOR", author), line):
        return announcement.end()
    if is_name(style):
        # In any language: a sentence that has the author's whole name and leads into the rest.
        name = re.escape(style)
        if label := re.match(
            rf"[*_]*{name}[*_]*:[*_]*|[^.。]{{0,80}}{name}[^.。]{{0,80}}[:\uff1a][*_]*$", line
        ):
            return label.end()
    return 0


def _split_opening(text: str, style: str) -> tuple[str, str]:
    opening, titled, position = [], False, 0
    while found := _NEXT_LINE.match(text, position):
        line, position = found[1], found.start(1)
        if length := _opening_length(line, style):
            opening.append(f"{line[:length]}\n")
        elif _RULER.fullmatch(line):
            length = len(line)
        elif not titled and _TITLE.fullmatch(line) and len(words(line)) <= TITLE_WORDS:
            length, titled = len(line), True
        else:
            break
        position += length
    return "".join(opening), text[position:]


def _split_closing(text: str) -> tuple[str, str]:
    parts = [*re.finditer(r"\n *+(.*)", text), *_FINAL_BRACKETS.finditer(text)]
    end = next((part.start(1) for part in parts if _NOTE.match(part[1].partition("\n")[0])), None)
    lines = text[:end].split("\n")
    while lines and (_RULER.fullmatch(lines[-1]) or _OFFER.match(lines[-1])):
        del lines[-1]
    kept = "\n".join(lines)
    return kept, text[len(kept) :]


def _without_markdown(text: str) -> str:
    if all(line.startswith(">") for line in text.split("\n") if line):
        text = re.sub(r"(?m)^> ?", "", text)
    text = re.sub(r"(?m)^#+ ", "", text)
    for _ in range(DEEPEST_EMPHASIS):
        text = _EMPHASIS.sub(lambda match: match[2] or match[4], text)
    return text


def _length_of_reasoning(raw: str) -> int:
    """Reasoning may tell the story and mention our markers, so none of it may be searched."""
    start = max(0, raw.rfind(START))
    # Every model ends its reasoning with some tag. A server that strips the tags leaves our marker
    # stuck to a word instead, as in "final<retelling>".
    if raw[:start][-1:].isalpha():
        return start
    tags = (tag for tag in _ANY_TAG.finditer(raw, 0, start) if tag[0] not in (START, END))
    return max((tag.end() for tag in tags), default=0)


def extract(raw: str, style: str) -> Passage:
    reasoning = _REASONING.match(raw)
    answer = raw[reasoning.end() :] if reasoning else raw
    text = tidy(_END_TOKENS.sub("", answer[_length_of_reasoning(answer) :]))
    before, start, rest = text.partition(START) if START in text else ("", "", text)
    inside, end, after = rest.partition(END)
    if start:  # SmolLM3 often closes the passage with a bracket before it writes the marker
        inside = inside.rstrip("<> \n")
    opening, text = _split_opening(inside.strip(), style)
    text, closing = _split_closing(text)
    text = _without_markdown(text).strip()
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]', text):
        text = quoted[1].strip()
    return Passage(text, before + opening, closing + after, marked=bool(start and end))
