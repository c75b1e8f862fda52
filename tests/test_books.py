"""Folders of books, and cutting into passages. The texts are model-written."""

import textwrap
import zipfile
from pathlib import Path

import pytest

from narrative_layers.corpus.book import stretches_of
from narrative_layers.corpus.folder import input_digest
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.passages import choose_passages
from narrative_layers.corpus.source import read_source
from narrative_layers.corpus.typography import unify
from narrative_layers.errors import UserError
from narrative_layers.figures.fonts import NO_FONT
from narrative_layers.limits import MAX_BOOK_BYTES, MAX_FOLDER_BYTES
from narrative_layers.validation import validate
from study import Study

SENTENCES = [f"On day {n} the old ferry took Mr. Gray over the river." for n in range(200)]
PROSE = " ".join(SENTENCES)
PARAGRAPHS = [" ".join(SENTENCES[i : i + 5]) for i in range(0, 200, 5)]
OTHERS = "These words are by someone else, who admires Ann Lee and says so at length. " * 8


def wrapped(paragraphs):
    return "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs)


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
LICENCE = wrapped([OTHERS] * 20)
EDITIONS = {
    "today": f"\ufeff{LICENCE}\n*** START OF THE PROJECT GUTENBERG EBOOK THE\nFERRY ***\n{BOOK}"
    f"*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nTERMS\n\n{LICENCE}".replace("\n", "\r\n"),
    "1990s": f"{LICENCE}\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n{BOOK}",
    "a paragraph a line": "\n".join(["CHAPTER I", *PARAGRAPHS]),
    "one line": PROSE,
    "a play": "ACT I.\n\n[Enter Gray.]\n\n" + "\n\n".join(f"Gray.\n{s}" for s in SENTENCES),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def read(path, **config):
    settings = validate({"corpus": str(path), **config}).reading(str(path))
    return read_source(Path(settings.pop("source")), **settings)


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_passages_are_the_authors_words_and_nothing_else(tmp_path, edition):
    texts = read(write(tmp_path, {"ann-lee_ferry.txt": EDITIONS[edition]}))
    assert " ".join(text.text for text in texts) == PROSE
    assert all(text.text.endswith("river.") and len(words(text.text)) == 120 for text in texts)


def test_names_give_the_labels(tmp_path, capsys):
    files = ["Lee_The_Ferry.txt", "Roy/The_Ferry.TXT", "README.txt", "Roy/._x.txt", "list.csv"]
    texts = read(write(tmp_path, dict.fromkeys(files, "A short work")))
    assert [text.id for text in texts] == ["The_Ferry/Lee/1", "The_Ferry/Roy/1"]
    assert texts[0].text == "A short work"
    said = capsys.readouterr().out
    assert "not .txt: list.csv" in said
    assert "several authors: The_Ferry" in said


def test_passages_span_a_work_whatever_else_is_in_the_folder(tmp_path):
    before = read(write(tmp_path, {"b_ferry.txt": PROSE}), passages={"per_work": 4})
    assert [text.text.split()[2] for text in before] == ["20", "70", "120", "170"]
    assert read(write(tmp_path, {"a_mill.txt": OTHERS}), passages={"per_work": 4})[1:] == before


@pytest.mark.parametrize(
    "sentence", ["渡船 凌晨 启航 了。", "नाव भोर से निकली। ", "ذهب الرجل الى السوق؟ "]
)
def test_other_scripts_are_cut_at_their_sentence_ends(sentence):
    size = 5 * len(words(sentence))
    assert choose_passages([sentence * 20], size, 25) == [(sentence * 5).strip()] * 4


def test_chinese_lines_are_joined_without_a_space(tmp_path):
    texts = read(write(tmp_path, {"a_x.txt": "渡船凌晨\n启航。", "b_x.txt": "渡船凌晨启航。"}))
    assert texts[0].text == texts[1].text


def test_a_text_without_punctuation_is_still_cut():
    assert choose_passages(["word " * 1000], 100, 3) == [" ".join(["word"] * 100)] * 3


def test_editions_are_unified_unless_kept(tmp_path):
    british = "\u2018It\u2019s _mine_ \u2014 the boys\u2019 boat,\u2019 he said . . . \u2019Tis so."
    american = "\"It's mine--the boys' boat,\" he said... 'Tis so."
    assert unify(british) == unify(american) == american.replace("--", "\u2014")
    write(tmp_path, {"a_x.txt": british, "b_x.txt": american})
    assert [text.text for text in read(tmp_path)] == [unify(american)] * 2
    kept = read(tmp_path, passages={"keep_typography": True})
    assert [text.text for text in kept] == [british, american]


def test_a_table_is_cut_only_on_request(tmp_path):
    table = (
        write(tmp_path, {"t.csv": f"narrative,author,text\nx,a,{PROSE}\nx,a,“Short.”"}) / "t.csv"
    )
    assert [text.text for text in read(table)] == [PROSE, "“Short.”"]
    texts = read(table, passages={"words": 24, "per_work": 2})
    expected = [" ".join(SENTENCES[50:52]), " ".join(SENTENCES[150:152]), "“Short.”"]
    assert [(text.repeat, text.text) for text in texts] == list(enumerate(expected, 1))


BAD = {
    "Rename these.*ferry.txt": {"ferry.txt": PROSE},
    "Rename these.*a/b": {"a/b/c.txt": PROSE},
    "holds no works": {"a_b.epub": PROSE},
    "same author and title": {"a_b.txt": PROSE, "a/b.txt": PROSE},
    "only in case": {"Lee_b.txt": PROSE, "lee_c.txt": PROSE},
    "a_b.txt, line 1: this is not UTF-8": {"a_b.txt": "café".encode("cp1252")},
    "a_b.txt holds no text": {"a_b.txt": "Produced by a volunteer."},
}


@pytest.mark.parametrize("message", BAD)
def test_bad_folders_name_the_cause(tmp_path, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path, BAD[message]))


@pytest.mark.parametrize(
    ("count", "size", "message"),
    [
        (1, MAX_BOOK_BYTES + 1, "over 32 MB"),
        (MAX_FOLDER_BYTES // MAX_BOOK_BYTES + 1, MAX_BOOK_BYTES, "over 2 GB"),
        (2001, 100_000, "over 50,000 passages"),
    ],
)
def test_limits_are_refused_before_a_book_is_read(tmp_path, count, size, message):
    for number in range(count):
        with (tmp_path / f"a_{number}.txt").open("wb") as file:
            file.truncate(size)  # all NUL, which would be refused in other words if it were read
    with pytest.raises(UserError, match=message):
        read(tmp_path)


def test_a_folders_hash_follows_its_works_alone(tmp_path):
    first = input_digest(write(tmp_path, {"a_x.txt": "One."}))
    assert input_digest(write(tmp_path, {"README": "Hello.", "a_x.txt": "One."})) == first
    edited = input_digest(write(tmp_path, {"a_x.txt": "Two."}))
    (tmp_path / "a_x.txt").rename(tmp_path / "b_x.txt")
    assert len({first, edited, input_digest(tmp_path)}) == 3


# No common font has the second title.
NAMES = ["鲁迅_渡船.txt", "鲁迅_\U00018800.txt", "प्रेमचंद/नाव.txt", "प्रेमचंद/चक्की.txt"]


@pytest.fixture
def books(tmp_path, encoder):
    write(tmp_path / "books", {n: " ".join(SENTENCES[i:]) for i, n in enumerate(NAMES)})
    write(tmp_path / "books", {".private": "Not for the archive."})
    config = {"study": "small", "corpus": "books/", "passages": {"words": 24, "per_work": 3}}
    (tmp_path / "encoder").symlink_to(encoder)
    return Study(tmp_path, config | {"encoders": ["encoder"], "figures": {"dpi": 50}})


def test_the_workflow_reads_a_folder(books):
    books.make_corpus()
    assert len(books.corpus()) == 12


@pytest.mark.slow
def test_a_folder_is_analysed_and_archived(books):
    output = books.run("all", "results/small/archive.zip").output
    assert output.count(NO_FONT) == 1
    assert "Glyph" not in output
    assert "findfont" not in output
    assert "passages of about 24 words" in (books.results / "report.html").read_text()
    members = zipfile.ZipFile(books.results / "archive.zip").namelist()
    assert {m for m in members if m.startswith("inputs/")} == {f"inputs/books/{n}" for n in NAMES}


def test_an_editors_byline_and_a_chapter_with_the_authors_name():
    chapters = [f"CHAPTER {n + 1}\n\n{wrapped(PARAGRAPHS[4 * n : 4 * n + 4])}" for n in range(10)]
    chapters[1] = chapters[1].replace("\n\n", "\n\nMR. GRAY\n\n", 1)
    book = "\n\n".join(["INTRODUCTION", "BY AN EDITOR", wrapped([OTHERS]), *chapters])
    assert [text for stretch in stretches_of(book, "Gray") for text in stretch] == PARAGRAPHS
