"""Patterns for the headings of a plain text book, in several languages. They tell a chapter from
what cleaning may remove: an essay such as a preface, a list such as the contents, or a summary."""

import regex

_PART = r"""(?i:chapter|book|part|volume|act|scene|canto|letter|chapitre|livre|partie|acte|sc[eè]ne
    |kapitel|buch|teil|akt|aufzug|auftritt|szene|cap[ií]t[uo]lo|acto|escena|rozdział|глава|अध्याय)"""
# "Chapter IV. The Mill", "Chapter Four", "Viertes Kapitel" and 第四章.
NUMBERED = regex.compile(
    rf"""(?!\p{{Ll}}) (?: {_PART} \s+ (?:[IVXLC]+|\d+) (?:[.:]|$|\s+\P{{Ll}})
        | {_PART} \s (?i:the\s)? \p{{Lu}}[\w-]{{1,20}} \.?$
        | (?:THE\s)? \p{{Lu}}[\w-]{{3,25}} \s (?=\p{{Lu}}){_PART} \.?$
        | 第\w{{1,6}}[章回卷] (?:\s|$) )""",
    regex.VERBOSE,
)
NUMERAL = regex.compile(r"[-(\[]?(?:[IVXLC]+|\d+)[-.)\]]?")

# What may come before a word such as "Preface", as in "Translator's Preface". The list is short,
# because "The Note" and "A Musical Note" would be stories.
_QUALIFIED = r"""[\W_]{0,9} (?: (?:the|an?)\ (?!(?:note|advertisement|memoir)\W*$) )?
    (?: (?: table\ of|list\ of|(?!author)\w+['\u2019]s|introductory|prefatory|explanatory
          | editorial|biographical|bibliographical|historical|critical )\ )?"""
_ESSAY = r"""(?: preface|foreword|introduction|dedication|acknowledge?ments?|advertisements?|memoir
    | (?:foot|end)?notes?|index|glossary|bibliography|appendix|addend(?:um|a)|errata
    | préface|avant-propos|avertissement|vorwort|vorrede|nachwort|einleitung|anmerkungen|fußnoten
    | prefacio|prefácio|introducción|notas|prefazione|introduzione )"""
_LIST = r"""(?: contents|illustrations|dramatis\ person\w+|characters|persons(?:\ \w+){0,3}
    | table\ des\ matières|personnages|inhalt\w*|personen|[ií]ndice|personajes )"""
_FLAGS = regex.IGNORECASE | regex.VERBOSE
# The headings of what was added to the work, most often by someone else.
ESSAY = regex.compile(rf"{_QUALIFIED}{_ESSAY}(?:[\W_]*|\ (?:by|to\ the\ \w+\ edition)\b.*)", _FLAGS)
LIKE_AN_ESSAY = regex.compile(rf"{_QUALIFIED}{_ESSAY}\b", _FLAGS)  # "Notes on Lamia"
LIST = regex.compile(rf"{_QUALIFIED}{_LIST}[\W_]*", _FLAGS)
SUMMARY = regex.compile(r"[\W_]*+(?:the\ )?(?:argument|summary)[\W\d_]*", _FLAGS)
THE_END = regex.compile(r"[\W_]*+(?:the\ end|finis|fin|ende)[\W_]*", _FLAGS)


def is_stock_heading(line: str) -> bool:
    """Whether the words alone show that a line is a heading."""
    whole = (NUMERAL, ESSAY, LIST, SUMMARY, THE_END)
    return bool(NUMBERED.match(line)) or any(pattern.fullmatch(line) for pattern in whole)
