"""What is kept of a plain text file, and what is cut. The texts are model-written."""

import textwrap

import pytest

from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.passages import cut_passages
from narrative_layers.corpus.typography import unify
from shelf import (
    OTHERS,
    PARAGRAPHS,
    PROSE,
    SENTENCES,
    all_of,
    edition,
    read,
    source,
    wrapped,
    write,
)

BOOK = f"""\
Produced by a volunteer.

THE FERRY

by Ann Lee

CONTENTS

  I. The River.
 II. The Other Bank.

ANN LEE: A MEMOIR

{wrapped([OTHERS])}

PREFACE.

{wrapped([OTHERS])}

CHAPTER I.

The River.

     An epigraph, which is indented,
     And is by another poet.

{wrapped(PARAGRAPHS[:10])}[1]

[Illustration: The ferry,
at dawn.]

{wrapped(PARAGRAPHS[10:20])}

[1] A footnote.

Chapter II

{wrapped(PARAGRAPHS[20:])}

THE END

{wrapped([OTHERS])}
"""
SMALL_PRINT = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*"
ESSAY = wrapped([OTHERS] * 12)  # a third of the file
FIRST_HALF, SECOND_HALF = wrapped(PARAGRAPHS[:20]), wrapped(PARAGRAPHS[20:])
LINES = textwrap.wrap(PROSE, 70)
GAP = "\n" * 5


def play(speech):
    speeches = (speech.format(["Jack", "Mrs. Gray"][n % 2], s) for n, s in enumerate(SENTENCES))
    return "ACT I.\n\n[Enter Jack.]\n\n" + "\n\n".join(speeches)


FILES = {
    "today's edition": "\ufeff" + edition(BOOK).replace("\n", "\r\n"),
    "small print first": f"{ESSAY}\n{SMALL_PRINT}\n{BOOK}",
    "small print last": "A Project Gutenberg Etext\n\nKeep this.\n\nThe small print is below."
    f"\n\n{wrapped(PARAGRAPHS)}\n\nEnd of the Project Gutenberg Etext\n\n{ESSAY}\n{SMALL_PRINT}",
    "two volumes joined": edition(FIRST_HALF) + edition(SECOND_HALF),
    "a volume without an end marker, and another": f"{SMALL_PRINT}\n{FIRST_HALF}\n"
    f"The Project Gutenberg EBook\n{edition(SECOND_HALF)}",
    "a cleaned volume before an edition": f"{FIRST_HALF}\n\n{edition(SECOND_HALF)}",
    "a cleaned volume after an edition": f"{edition(FIRST_HALF)}\n{SECOND_HALF}",
    "a story called The Note": edition(
        GAP.join(["A DAY", wrapped(PARAGRAPHS[:36]), "THE NOTE", wrapped(PARAGRAPHS[36:])])
    ),
    "a long introduction in parts": edition(
        GAP.join(["INTRODUCTION", ESSAY, "Her Youth", ESSAY, "I", wrapped(PARAGRAPHS)])
    ),
    "notes that repeat the chapters' headings": edition(
        GAP.join(["BOOK I", wrapped(PARAGRAPHS), "NOTES ON THE FERRY", OTHERS, "BOOK I", ESSAY])
    ),
    "a commentary in brackets": edition(
        wrapped(each for paragraph in PARAGRAPHS for each in (paragraph, f"[{OTHERS}[1]]"))
    ),
    "a chapter called Introduction": edition(
        GAP.join(["I\n\nIntroduction", wrapped(PARAGRAPHS[:4]), "II", wrapped(PARAGRAPHS[4:])])
    ),
    "a last chapter called Finis": edition(
        GAP.join([wrapped(PARAGRAPHS[:38]), "CHAPTER II\n\nFINIS", wrapped(PARAGRAPHS[38:])])
    ),
    "a paragraph a line": "\n".join(["CHAPTER I", *PARAGRAPHS]),
    "one line": PROSE,
    "no blank lines": "THE FERRY\nby Ann Lee\nCopyright 1921. All rights reserved.\nChapter One\n"
    + "\n".join(textwrap.fill(paragraph, 70, initial_indent="   ") for paragraph in PARAGRAPHS),
    "some paragraphs indented": "\n".join(" " * (n % 3 == 0) + p for n, p in enumerate(PARAGRAPHS)),
    "an owner's preface": GAP.join(
        ["PREFACE", wrapped(PARAGRAPHS[:4]), "I", wrapped(PARAGRAPHS[4:])]
    ),
    "running heads": "\f".join(
        "\n".join([f"The Ferry {n}", "Ann Lee", *LINES[n : n + 20], "", str(n), ""])
        for n in range(0, len(LINES), 20)
    ),
    "words split at line ends": wrapped(PARAGRAPHS).replace(" ferry ", " fer-\nry ", 9),
    "speakers above their speeches": play("{}.\n{}"),
    "speakers before their speeches": play("{}.  {} [Aside.]"),
    "directions in parentheses": play("{} (softly). {} (Goes out.)"),
}


@pytest.mark.parametrize("name", FILES)
def test_the_passages_are_the_authors_words_and_nothing_else(tmp_path, name):
    found = source(write(tmp_path, {"lee_ferry.txt": FILES[name]}))
    assert all_of(found.texts) == PROSE
    assert all(text.text.endswith("river.") for text in found.texts)
    [cuts] = found.cuts
    assert cuts.words_kept == len(words(PROSE))
    in_file = len(words(FILES[name].replace("-\n", "")))
    assert cuts.words_kept + cuts.words.total() == in_file


def test_each_cut_has_its_reason_and_a_large_one_its_opening(tmp_path):
    text = GAP.join(
        ["INTRODUCTION", ESSAY, "CHAPTER I", f"{wrapped(PARAGRAPHS)}[1]\n\n[1] A note."]
    )
    [cuts] = source(write(tmp_path, {"lee_ferry.txt": edition(text)})).cuts
    del cuts.words["licence"]
    assert +cuts.words == {"front_matter": len(words(ESSAY)) + 1, "headings": 2, "notes": 4}
    assert "front_matter, 1,345 words: INTRODUCTION These words are by" in " ".join(cuts.large)


def test_a_memoir_that_names_its_author_throughout_is_kept(tmp_path):
    parts = [part for n in range(10) for part in (str(n + 1), wrapped(PARAGRAPHS[4 * n :][:4]))]
    book = edition(GAP.join(["PREFACE", OTHERS, *parts]), author="Mr. Gray")
    assert all_of(read(write(tmp_path, {"gray_life.txt": book}))) == PROSE


KEPT = {
    "dialogue": (
        " — Will you sell her? she asked.\n — I will\n — No!",
        "—Will you sell her? she asked. —I will —No!",
    ),
    "a shout that ends a paragraph": (
        "He knew that he was ON A\nHEIGHT.",
        "He knew that he was ON A HEIGHT.",
    ),
    "brackets": ("[He lied, of course.] [T]he end came.", "[He lied, of course.] [T]he end came."),
    "a compound": ("A camp-\nfire is a fire in a camp.", "A camp-fire is a fire in a camp."),
    "an acronym in Korean": ("그는 TV를 켜고 아무 말도 하지 않았다.",) * 2,
    "a compound that the book has nowhere else": ("It is well-\nknown.", "It is well-known."),
    "short answers": ("Yes.\n\nNo.\n\n" * 20, ("Yes. No. " * 20).strip()),
    "numbered verses": ("[1] He rose.\n\n[2] He left.", "[1] He rose. [2] He left."),
}


@pytest.mark.parametrize("name", KEPT)
def test_what_only_looks_like_an_addition_is_kept(tmp_path, name):
    text, kept = KEPT[name]
    book = f"{FIRST_HALF}\n\n{text}\n\n{SECOND_HALF}"
    found = all_of(read(write(tmp_path, {"lee_ferry.txt": book})))
    assert words(found) == words(f"{FIRST_HALF} {kept} {SECOND_HALF}")
    assert name == "dialogue" or kept in found


def test_an_interview_loses_its_speakers_and_keeps_its_parentheses(tmp_path):
    turns = "Lee: (laughs) I rowed (badly) to [the mill].\n\nRoy: And then?\n\n" * 20
    found = all_of(read(write(tmp_path, {"lee_talk.txt": turns}), passages={"words": 50}))
    assert found == " ".join(["(laughs) I rowed (badly) to [the mill]. And then?"] * 20)


def test_short_sections_run_on_and_are_not_lost(tmp_path):
    stanzas = "\n\n".join(f"{n + 1}.\n\n{wrapped([p])}" for n, p in enumerate(PARAGRAPHS[:10]))
    book = f"{stanzas}\n\nCHAPTER II\n\n{wrapped(PARAGRAPHS[10:])}"
    assert all_of(read(write(tmp_path, {"lee_poems.txt": book}))) == PROSE


def test_a_byte_order_mark_overrules_the_encoding(tmp_path):
    files = {f"a_{e}.txt": "Un café.".encode(e) for e in ("cp1252", "utf-8-sig", "utf-16")}
    texts = read(write(tmp_path, files), table={"encoding": "cp1252"})
    assert [text.text for text in texts] == ["Un café."] * 3


def test_passages_span_a_work_whatever_else_is_in_the_folder(tmp_path):
    before = read(write(tmp_path, {"b_ferry.txt": PROSE}), passages={"per_work": 4})
    assert [text.text.split()[2] for text in before] == ["20", "70", "120", "170"]
    assert read(write(tmp_path, {"a_mill.txt": OTHERS}), passages={"per_work": 4})[1:] == before


@pytest.mark.parametrize(
    "sentence", ["渡船 凌晨 启航 了。", "नाव भोर से निकली। ", "ذهب الرجل الى السوق؟ "]
)
def test_other_scripts_are_cut_at_their_sentence_ends(sentence):
    size = 5 * len(words(sentence))
    assert cut_passages([sentence * 20], size) == [((sentence * 5).strip(), size)] * 4


def test_chinese_lines_are_joined_without_a_space(tmp_path):
    texts = read(write(tmp_path, {"a_x.txt": "渡船凌晨\n启航。", "b_x.txt": "渡船凌晨启航。"}))
    assert texts[0].text == texts[1].text


def test_a_text_without_punctuation_is_still_cut():
    assert cut_passages(["word " * 1000], 100) == [(" ".join(["word"] * 100), 100)] * 10


def test_editions_are_unified_unless_kept(tmp_path):
    british = "\u2018It\u2019s _mine_ \u2014 the boys\u2019 boat,\u2019 he said . . . \u2019Tis so."
    american = "\"It's mine--the boys' boat,\" he said... 'Tis so."
    assert unify(british) == unify(american) == american.replace("--", "\u2014")
    write(tmp_path, {"a_x.txt": british, "b_x.txt": american})
    assert [text.text for text in read(tmp_path)] == [unify(american)] * 2
    kept = read(tmp_path, passages={"keep_typography": True})
    assert [text.text for text in kept] == [british, american]


TYPOGRAPHY = {
    "Er sagte: »Ich komme,« und ging. »... nie!«": 'Er sagte: "Ich komme," und ging. "... nie!"',
    "Il dit : « Je viens », et l'« autre » part.": 'Il dit : "Je viens", et l\'"autre" part.',
    "The 'cat' said, 'I saw 'im go.'": 'The "cat" said, "I saw \'im go."',
    "In the '90s the boys' toys": "In the '90s the boys' toys",
    "'The boys' boat,' he said.": '"The boys\' boat," he said.',
    "'Well, " + "I don't know. " * 40: "'Well, " + "I don't know. " * 40,
}


@pytest.mark.parametrize("text", TYPOGRAPHY)
def test_quotation_marks(text):
    assert unify(text) == TYPOGRAPHY[text]


def test_a_table_is_cut_only_on_request(tmp_path):
    table = (
        write(tmp_path, {"t.csv": f"narrative,author,text\nx,a,{PROSE}\nx,a,“Short.”"}) / "t.csv"
    )
    assert [text.text for text in read(table)] == [PROSE, "“Short.”"]
    texts = read(table, passages={"words": 24, "per_work": 2})
    expected = [" ".join(SENTENCES[50:52]), " ".join(SENTENCES[150:152]), "“Short.”"]
    assert [(text.repeat, text.text) for text in texts] == list(enumerate(expected, 1))
