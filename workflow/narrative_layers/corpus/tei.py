"""Read a book in TEI, the XML format of scholarly editions. Its header gives the author and title,
and its tags show which parts are not the author's prose. Those are counted in `cuts`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from narrative_layers.corpus.bounds import Bounds
from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.insertions import NOTE_MARK
from narrative_layers.corpus.pages import rejoin_words
from narrative_layers.errors import UserError
from narrative_layers.files import tidy
from narrative_layers.formats.origins import Reason

# A file can then neither make us read another file or a server, nor expand without end.
_SAFELY = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_CUT_BY_TAG = {
    "teiHeader": Reason.LICENCE,
    **dict.fromkeys(("front", "titlePage", "castList", "performance"), Reason.FRONT_MATTER),
    **dict.fromkeys(("back", "standOff", "facsimile", "sourceDoc"), Reason.BACK_MATTER),
    **dict.fromkeys(("head", "trailer"), Reason.HEADINGS),
    **dict.fromkeys(("epigraph", "argument"), Reason.EPIGRAPHS),
    **dict.fromkeys(("note", "figure", "gap", "del"), Reason.NOTES),
    "speaker": Reason.SPEAKERS,
    **dict.fromkeys(("stage", "set"), Reason.DIRECTIONS),
    "fw": Reason.RUNNING_HEADS,
}
_CUT_BY_TYPE = {
    **dict.fromkeys(("titlepage", "liminal", "dedication", "preface"), Reason.FRONT_MATTER),
    **dict.fromkeys(("postface", "appendix"), Reason.BACK_MATTER),
    "epigraph": Reason.EPIGRAPHS,
    "notes": Reason.NOTES,
}
_BLOCKS = {"p", "ab", "lg", "sp", "item", "row", "label", "opener", "closer", "salute", "signed"}
_SPACED = {"l", "pb", "cb", "cell", "milestone", "dateline"}
# XML can hold none of these characters, so they are free to mark places in the text.
_SECTION, _PARAGRAPH, _NO_SPACE, _LINE = "\1", "\2", "\3", "\4"
# What stands before and after an element's text.
_EDGES = dict.fromkeys(_BLOCKS, _PARAGRAPH) | dict.fromkeys(_SPACED, " ") | {"lb": _LINE}
_ANONYMOUS = re.compile(
    r"(?i)\W?(?:an[oóô]n(?:[iy]m\w*)?|аноним\w*|unknown|unbekannt|inconnu|descon\w+|n\. ?n)\W{0,2}"
)
_PARTS_OF_A_NAME = ("forename", "nameLink", "surname", "genName")
_DATES = re.compile(r" \([^()\d]{0,20}(\d{1,4})[^()]{0,20}\)\.?$")
_EDITION = re.compile(r"(?i) ?[:(][^:(]{0,30}ELTeC.{0,30}$")  # as in "Emma : ELTeC edition"
_MARK = re.compile(rf"{NOTE_MARK}|\(?[\d*]{{1,4}}\)?")


def _tag(element: Element) -> str:
    """Without its namespace. Comments and the like have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _all_text(element: Element) -> str:
    return " ".join(
        str(etree.tostring(element, method="text", encoding=str, with_tail=False)).split()
    )


@contextmanager
def _explaining_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise UserError(f"{path} is not well-formed XML: {error.msg}. Mend or remove it.") from None


def is_tei(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            return _tag(next(etree.iterparse(file, ["start"], **_SAFELY))[1]).lower()[:3] == "tei"
        except etree.XMLSyntaxError:
            return True  # reading it will then say what is wrong


def _name(author: Element) -> str:
    """The first name that is given, without the identifiers that catalogues add."""
    person = next(author.iter("{*}persName"), author)
    parts = [part for tag in _PARTS_OF_A_NAME for part in person.iter(f"{{*}}{tag}")]
    if not parts:
        etree.strip_elements(person, "{*}idno", "{*}date", with_tail=False)
    return " ".join(map(_all_text, parts or [person]))


def _read_header(path: Path) -> dict[str, str]:
    with _explaining_errors(path), path.open("rb") as file:
        _, statement = next(etree.iterparse(file, tag="{*}titleStmt", **_SAFELY), (None, None))
    if statement is None:
        return {}
    if _tag(statement.getroottree().getroot()) == "teiCorpus":
        raise UserError(f"{path} holds a whole corpus. Save each <TEI> in it as a file of its own.")
    titles = statement.findall("{*}title")
    titles.sort(key=lambda title: (title.get("type") != "main", "type" in title.attrib))
    title = _EDITION.sub("", _all_text(titles[0])) if titles else ""
    author = " & ".join(filter(None, map(_name, statement.findall("{*}author"))))
    if _ANONYMOUS.fullmatch(author):  # two such works need not be by one person
        author = f"anonymous [{path.stem}]"
    return {key: value for key, value in (("author", author), ("narrative", title)) if value}


def read_headers(paths: list[Path]) -> dict[Path, dict[str, str]]:
    """Each file's author and narrative, as far as its header states them. An author's dates stay
    only where they tell two people apart."""
    headers = {path: _read_header(path) for path in paths}
    dates = defaultdict(set)
    for header in headers.values():
        if found := _DATES.search(name := header.get("author", "")):
            dates[name[: found.start()]].add(found[1])
    for header in headers.values():
        name = _DATES.sub("", header.get("author", ""))
        if len(dates[name]) == 1:
            header["author"] = name
    return headers


def _reason_to_cut(element: Element, tag: str) -> Reason | None:
    if tag in ("sic", "orig", "abbr"):  # the reading beside it in a <choice> is taken
        return Reason.NOTES if _tag(element.getparent()) == "choice" else None
    if tag == "rdg":  # of variant readings, the editor's choice or else the first is taken
        return Reason.NOTES if element.getprevious() is not None else None
    if tag == "ref":
        return Reason.NOTES if _MARK.fullmatch(_all_text(element)) else None
    if tag.startswith("div") or tag == "quote":
        return _CUT_BY_TYPE.get(element.get("type", ""))
    return _CUT_BY_TAG.get(tag)


def _pieces(element: Element, cuts: Cuts) -> Iterator[str]:
    if element.tag is etree.Entity:
        raise ValueError(f"it uses the entity {element.text}. Write the character itself instead")
    if not (tag := _tag(element)):
        return
    if reason := _reason_to_cut(element, tag):
        cuts.add(_all_text(element), reason)
        is_in_text = reason in (Reason.NOTES, Reason.RUNNING_HEADS)
        yield "" if is_in_text else " "
        return
    edge = _SECTION if tag.startswith("div") else _EDGES.get(tag, "")
    if element.get("break") == "no":
        edge = _NO_SPACE
    # A file in which each word is an element says where no space stood.
    join = element.get("join")
    yield _NO_SPACE if join in ("left", "both") else edge
    yield element.text or ""
    for child in element:
        yield from _pieces(child, cuts)
        yield child.tail or ""
    yield _NO_SPACE if join in ("right", "both") else edge


def read_tei(path: Path, bounds: Bounds, cuts: Cuts) -> list[list[str]]:
    """The paragraphs of each division, such as a chapter or a scene."""
    with _explaining_errors(path), path.open("rb") as file:
        root = etree.parse(file, etree.XMLParser(**_SAFELY)).getroot()
    text = tidy(" ".join("".join(_pieces(root, cuts)).split()))
    text = re.sub(rf" ?{_NO_SPACE}[ {_NO_SPACE}]*|\u00ad ?", "", text)
    text = rejoin_words(re.sub(rf" ?{_LINE}[ {_LINE}]*", "\n", text)).replace("\n", " ")
    # The file's indentation, or a note that was cut, leaves a space before a comma or full stop.
    text = re.sub(r" ([,.])(?![.\w])", r"\1", text)
    start, end = bounds.find(text)
    cuts.add(f"{text[:start]} {text[end:]}", Reason.OUTSIDE_BOUNDS)
    sections = (section.split(_PARAGRAPH) for section in text[start:end].split(_SECTION))
    stretches = ([p.strip() for p in paragraphs if p.strip()] for paragraphs in sections)
    return list(filter(None, stretches))
