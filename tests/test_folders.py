"""Which files of a folder are read, and how they are labelled."""

import zipfile

import pytest

from narrative_layers.corpus.inputs import input_digest
from narrative_layers.errors import UserError
from narrative_layers.figures.fonts import NO_FONT
from narrative_layers.limits import MAX_BOOK_BYTES, MAX_FOLDER_BYTES
from narrative_layers.validation import validate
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
from study import Study


def test_names_give_the_labels(tmp_path):
    files = ["Lee_The_Ferry.txt", "Roy/The_Ferry.TXT", "README.txt", "Roy/._x.txt", "list.csv"]
    found = source(write(tmp_path, dict.fromkeys(files, "A short work")))
    assert [text.id for text in found.texts] == ["The_Ferry/Lee/1", "The_Ferry/Roy/1"]
    assert found.texts[0].text == "A short work"
    assert "passed over: list.csv." in found.remarks[0]
    assert "several authors: The_Ferry" in found.remarks[-1]


def test_a_pattern_gives_labels_and_each_passage_keeps_those_of_its_file(tmp_path):
    files = {f"all/{a}_{m}_GEN/the_bus.md": f"By {m}." for a in ("Lee", "Roy") for m in "xy"}
    texts = read(write(tmp_path, files), files="*/{author}_{Model}_GEN/{narrative}.md")
    assert [(t.id, t.labels, t.text) for t in texts] == [
        (f"the_bus/{author}/{n}", {"model": m}, f"By {m}.")
        for author in ("Lee", "Roy")
        for n, m in enumerate("xy", 1)
    ]


@pytest.mark.parametrize(
    "pattern", ["*/{narrative}-{author}.txt", "{author}-Txt/{narrative}-*.txt"]
)
def test_a_title_may_hold_the_separator(tmp_path, pattern):
    files = [f"{a}-Txt/{n}-{a}.txt" for a in ("adv", "int") for n in ("amazon", "e-cig", "e-mail")]
    texts = read(write(tmp_path, dict.fromkeys(files, "News.")), files=pattern)
    assert [f"{t.author}-Txt/{t.narrative}-{t.author}.txt" for t in texts] == files


def test_a_title_with_several_words_does_not_lengthen_its_author(tmp_path):
    files = [f"{work}_{n}.txt" for work in ("lee_ferry", "roy_mill") for n in (1, 2)]
    texts = read(write(tmp_path, dict.fromkeys(files, "News.")), files="{author}_{narrative}.txt")
    assert [t.author for t in texts] == ["lee", "lee", "roy", "roy"]


def test_titles_like_those_of_other_files_are_read(tmp_path):
    files = ["lee/...And Ladies.txt", "lee/Read Me a Story.txt", "lee/READ_ME.txt"]
    assert len(read(write(tmp_path, dict.fromkeys(files, "News.")))) == 2


def test_the_suggested_pattern_works(tmp_path):
    files = [f"{a}/{n}-{a}.text" for a in ("adv", "int") for n in ("amazon", "bees")]
    with pytest.raises(UserError, match=r"passed over: adv/amazon-adv\.text") as refusal:
        read(write(tmp_path, dict.fromkeys(files, "News.")))
    texts = read(tmp_path, files=str(refusal.value).split('"')[-2])
    assert [t.id for t in texts] == ["amazon/adv/1", "bees/adv/1", "amazon/int/1", "bees/int/1"]


def described(folder, files, rows, **config):
    write(folder / "books", files)
    table = write(folder, {"works.csv": "\n".join(rows)}) / "works.csv"
    return source(folder / "books", metadata=str(table), **config)


def test_metadata_joins_volumes_in_order_and_adds_labels(tmp_path):
    files = {"v10.txt": wrapped(PARAGRAPHS[20:]), "v9.txt": wrapped(PARAGRAPHS[:20])}
    rows = [
        "File;Author;Narrative;First Edition",
        "v10;Lee;Ferry;1900",
        "books\\v9.txt;Lee;Ferry;NA",
    ]
    texts = described(tmp_path, files | {"roy_mill.txt": OTHERS}, rows).texts
    assert all_of(texts[:-1]) == PROSE
    assert [t.id for t in texts[-2:]] == ["Ferry/Lee/20", "mill/roy/1"]
    assert [texts[0].labels, texts[-2].labels] == [{}, {"first_edition": "1900"}]
    assert len(described(tmp_path, files, rows, passages={"per_work": 4}).texts) == 4 + 1


def test_start_and_end_overrule_the_rules(tmp_path):
    first, last = (wrapped(PARAGRAPHS[:2]), wrapped(PARAGRAPHS[38:]))
    parts = [OTHERS, first, "PREFACE", wrapped(PARAGRAPHS[2:4]), "I", wrapped(PARAGRAPHS[4:38])]
    book = edition("\n\n\n\n".join([*parts, "THE END", last, OTHERS]))
    rows = [
        "file,start,end",
        'lee_ferry.txt,On day 0 the,"199, the old ferry took Mr Gray over the river"',
    ]
    found = described(tmp_path, {"lee_ferry.txt": book}, rows)
    assert all_of(found.texts) == PROSE
    assert found.cuts[0].words["outside_start_and_end"] == 2 * len(OTHERS.split())


def test_a_start_outside_gutenbergs_markers_holds(tmp_path):
    book = f"{wrapped(PARAGRAPHS[:2])}\n\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n"
    files = {"lee_ferry.txt": book + wrapped(PARAGRAPHS[2:])}
    assert all_of(described(tmp_path, files, ["file,start", "lee_ferry,On day 0"]).texts) == PROSE


BAD_METADATA = {
    "row 2: 'a_c.txt' is not a file": ["file,year", "a_c.txt,1"],
    "row 3: 'a_b' has an earlier row": ["file,year", "a_b.txt,1", "a_b,2"],
    "no column 'file'": ["name,year", "a_b.txt,1"],
    "start 'On a day' is not in the text": ["file,start", "a_b.txt,On a day"],
    "end 'the river' is in the text more than once": ["file,end", "a_b.txt,the river"],
    "is not in the text after its start": ["file,start,end", "a_b.txt,On day 9,On day 8"],
}


@pytest.mark.parametrize("message", BAD_METADATA)
def test_bad_metadata_names_the_cause(tmp_path, message):
    with pytest.raises(UserError, match=message):
        described(tmp_path, {"a_b.txt": PROSE}, BAD_METADATA[message])


@pytest.mark.parametrize("pattern", ["{author}{narrative}.txt", "{author/x.txt", "../{author}.txt"])
def test_bad_patterns_are_refused(tmp_path, pattern):
    with pytest.raises(UserError, match="files: "):
        validate({"corpus": str(tmp_path), "files": pattern})


BAD = {
    "no author and title: ferry.txt": {"ferry.txt": PROSE},
    r"no author and title: a/b/c.txt.*\*/{author}/{narrative}.txt": {"a/b/c.txt": PROSE},
    "holds no works.*a_b.epub. Save each as plain text": {"a_b.epub": PROSE},
    "only in case": {"Lee_b.txt": PROSE, "lee_c.txt": PROSE},
    "a_b.txt, line 1: this is not UTF-8.*table.encoding": {"a_b.txt": "café".encode("cp1252")},
    "a_b.txt holds no text": {"a_b.txt": edition("Produced by a volunteer.")},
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
    def digest(folder):
        return input_digest(validate({"corpus": str(folder)}), str(folder))

    first = digest(write(tmp_path, {"a_x.txt": "One."}))
    assert digest(write(tmp_path, {"README": "Hello.", "a_x.txt": "One."})) == first
    edited = digest(write(tmp_path, {"a_x.txt": "Two."}))
    (tmp_path / "a_x.txt").rename(tmp_path / "b_x.txt")
    assert len({first, edited, digest(tmp_path)}) == 3


# No common font has the second title.
NAMES = ["鲁迅_渡船.txt", "鲁迅_\U00018800.txt", "प्रेमचंद/नाव.txt", "प्रेमचंद/चक्की.txt"]


@pytest.fixture
def books(tmp_path, encoder):
    write(tmp_path / "books", {n: " ".join(SENTENCES[i:]) for i, n in enumerate(NAMES)})
    write(tmp_path / "books", {".private": "Not for the archive."})
    write(tmp_path, {"works.csv": "file,genre,start\n鲁迅_渡船.txt,tale,On day 50"})
    config = {"study": "small", "corpus": "books/", "metadata": "works.csv"}
    config |= {"passages": {"words": 24, "per_work": 3}}
    (tmp_path / "encoder").symlink_to(encoder)
    return Study(
        tmp_path, config | {"encoders": ["encoder"], "figures": {"dpi": 50}}
    ).pin_encoders()


def test_the_target_corpus_shows_the_design_and_embeds_nothing(books):
    first, again = books.run("corpus"), books.run("corpus")
    assert first.jobs == {"read_corpus": 1, "corpus": 1}
    for run in (first, again):
        assert run.output.count("12 texts: 4 narratives, 2 authors") == 1
        assert run.output.count("Warning: Cleaning removed") == 1
        assert "the old ferry took" in run.output
    assert [row["labels"] for row in books.corpus()[-7:-5]] == [{}, {"genre": "tale"}]
    for row in books.table("cleaning.csv"):
        _, total, *parts, _ = row.values()
        assert int(total) == sum(map(int, parts))
    (books.folder / "works.csv").write_text("file,genre\n鲁迅_渡船,fable", encoding="utf-8")
    books.make_corpus()
    assert {"genre": "fable"} in [row["labels"] for row in books.corpus()]


@pytest.mark.slow
def test_a_folder_is_analysed_and_archived(books):
    output = books.run("all", "results/small/archive.zip").output
    assert output.count(NO_FONT) == 1
    assert "Glyph" not in output
    assert "findfont" not in output
    page = (books.results / "report.html").read_text()
    assert "passages of about 24 words" in page
    assert "recognised as text outside the starts and ends that we set (600)." in page
    assert "<li>Cleaning removed 10% or more" in page
    members = zipfile.ZipFile(books.results / "archive.zip").namelist()
    assert {m for m in members if m.startswith("inputs/")} == {
        "inputs/works.csv",
        *(f"inputs/books/{n}" for n in NAMES),
    }
    assert "published/cleaning.csv" in members
