import csv
import io
import json
import tracemalloc
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import shelf
from narrative_layers.corpus.quality import measure_quality
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text, read_corpus, write_corpus
from narrative_layers.formats.tables import plain_rows, read_table, select, write_table

HEADER = ["narrative", "author", "text"]
ROWS = [
    ["NA", "Brontë", 'She said, "no";\nand left.'],
    ["NA", "Brontë", "A second try."],
    ["007", "Poe", "=1+1"],
]
EXPECTED = [Text(*row[:2], n, False, row[2]) for row, n in zip(ROWS, (1, 2, 1), strict=True)]


def delimited(rows, **options):
    buffer = io.StringIO()
    csv.writer(buffer, **options).writerows(rows)
    return buffer.getvalue()


def read(tmp_path, content, name="t.csv", encoding="utf-8", sheet=None, styles=(), **columns):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    table = {"columns": columns, "encoding": encoding, "sheet": sheet, "styles": styles}
    return shelf.read(tmp_path / name, table=table)


CLEAN = delimited([HEADER, *ROWS], lineterminator="\n")


def from_r(separator, row_names):
    """As write.table saves it."""
    rows = [HEADER, *([str(n)] * row_names + row for n, row in enumerate(ROWS, 1))]
    cells = ([f'"{cell.replace('"', '\\"')}"' for cell in row] for row in rows)
    return "".join(separator.join(row) + "\n" for row in cells)


SAVED = {
    "from-r.txt": from_r(" ", row_names=True),
    "from-r.tsv": from_r("\t", row_names=False),
    "utf-16.txt": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "clean.csv": CLEAN,
    "bom-crlf.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "from-a-web-page.csv": CLEAN.replace(" ", "\xa0"),
    "decomposed.csv": CLEAN.replace("ë", "e\u0308"),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "header.csv": delimited([[" Narrative", "AUTHOR ", "Text", ""], *ROWS]),
    "title.csv": delimited([["My corpus, 2027"], [], HEADER, ROWS[0], ["", "", ""], *ROWS[1:], []]),
    "index.csv": delimited([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "padded.csv": delimited([HEADER, *([f" {cell} " for cell in row] for row in ROWS)]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "array.json": json.dumps([dict(zip(HEADER, r, strict=True)) for r in ROWS], indent=1),
    "table.parquet": pd.DataFrame(ROWS, columns=HEADER).assign(repeat=[1.0, 2, 1]).to_parquet(),
    "source.csv": delimited([[*HEADER, "original"], *([*row, "The source."] for row in ROWS)]),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, r, strict=True))) for r in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    assert read(tmp_path, SAVED[name], name) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_other_encodings_are_named_and_never_guessed(tmp_path, encoding):
    assert read(tmp_path, CLEAN.encode(encoding), encoding=encoding) == EXPECTED
    with pytest.raises(UserError, match=r"t\.csv, line \d.*table\.encoding"):
        read(tmp_path, CLEAN.encode(encoding))


def test_rs_row_names_shift_no_column(tmp_path):
    content = '"narrative" "author" "text" "note"\n"1" "a" "x" "One." ""\n"2" "a" "y" "Two." ""\n'
    assert [text.id for text in read(tmp_path, content)] == ["a/x/1", "a/y/1"]
    with pytest.raises(UserError, match="more cells than headers"):
        read(tmp_path, '"narrative","author","text"\na,x,Well, he came\na,y,Well, he left\n')


def test_further_columns_are_labels(tmp_path):
    rows = [[*HEADER, "Source Model", "note", "note"], [*ROWS[0], " x ", "a", "b"], ROWS[2]]
    labels = [{"source_model": "x", "note": "a", "note_6": "b"}, {}]
    assert [text.labels for text in read(tmp_path, delimited(rows))] == labels


def test_rs_missing_texts_are_left_out(tmp_path, capsys):
    assert (
        read(tmp_path, delimited([HEADER, *ROWS, ["a", "b", "NA"], ["a", "c", "#N/A"]])) == EXPECTED
    )
    assert "left out: 2" in capsys.readouterr().out
    assert read(tmp_path, delimited([*WIDE[:2], ["fox", "NA", GRAND]])) == WIDE_TEXTS


def test_a_long_json_array_is_refused_without_holding_it(tmp_path, monkeypatch):
    monkeypatch.setattr("narrative_layers.corpus.sheets.MAX_TEXTS", 10)  # as tracing is slow
    row = json.dumps(
        dict(zip(HEADER, ["a", "b", "\U0001f600" + "word " * 20_000], strict=True)),
        ensure_ascii=False,
    )
    (tmp_path / "t.json").write_text(f"[{','.join([row] * 400)}]", encoding="utf-8")
    tracemalloc.start()
    with pytest.raises(UserError, match="past the limit"):
        read(tmp_path, None, "t.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "t.json").stat().st_size


def test_plain_tsv_keeps_its_quotation_marks(tmp_path):
    texts = read(tmp_path, 'narrative\tauthor\ttext\na\tb\t"Go," he said.\na\tc\tNo.', "t.tsv")
    assert texts[0].text == '"Go," he said.'


def test_plain_tsv_keeps_rows_between_two_quotation_marks(tmp_path):
    content = 'narrative\tauthor\ttext\na\tb\t"Come in.\na\tc\tNo.\na\td\tGoodbye."'
    assert [text.text for text in read(tmp_path, content, "t.tsv")] == [
        '"Come in.',
        "No.",
        'Goodbye."',
    ]


def test_mapped_headers(tmp_path):
    content = delimited([["Story", "Told by", "text"], *ROWS])
    assert read(tmp_path, content, narrative="story", author="told_by") == EXPECTED


PLAIN, GRAND = "The mill burned in May.", "Alas, the mill was lost to fire!"
WIDE = [["id", "Plain", "Grand style"], ["mill", PLAIN, GRAND], ["fox", "", GRAND]]
WIDE_TEXTS = [
    Text("mill", "Plain", 1, False, PLAIN),
    Text("mill", "Grand style", 1, False, GRAND),
    Text("fox", "Grand style", 1, False, GRAND),
]


def test_wide_tables(tmp_path):
    assert read(tmp_path, delimited([["My corpus"], *WIDE], delimiter=";")) == WIDE_TEXTS
    rows = [dict(zip(WIDE[0], row, strict=True)) for row in WIDE[1:]]
    assert read(tmp_path, json.dumps(rows), "t.json") == WIDE_TEXTS


def test_a_wide_table_with_other_columns_needs_its_styles_named(tmp_path):
    content = delimited([*row, year] for row, year in zip(WIDE, ["year", 1900, 1901], strict=True))
    with pytest.raises(UserError, match=r"table\.styles"):
        read(tmp_path, content)
    assert read(tmp_path, content, styles=WIDE[0][1:]) == [
        replace(text, labels={"year": year})
        for text, year in zip(WIDE_TEXTS, ["1900", "1900", "1901"], strict=True)
    ]


def test_a_table_with_other_headers_is_not_taken_for_a_wide_one(tmp_path):
    with pytest.raises(UserError, match="no column 'narrative', 'author', 'text'"):
        read(tmp_path, delimited([["id", "by", "body"], ["a", "Poe", PLAIN], ["b", "Lee", GRAND]]))


def test_an_unclear_original_column_is_ignored_only_on_request(tmp_path):
    content = delimited([[*HEADER, "original"], *([*row, "x"] for row in ROWS)])
    with pytest.raises(UserError, match=r"table\.columns\.original"):
        read(tmp_path, content)
    assert read(tmp_path, content, original=None) == EXPECTED


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Texts")
    for row in (["My corpus"], HEADER, *ROWS):
        sheet.append(row)
    sheet["A5"], sheet["A5"].number_format, sheet["C5"].data_type = 7, "000", "s"
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path, None, "t.xlsx") == EXPECTED
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match=r"Set table\.sheet"):
        read(tmp_path, None, "t.xlsx")
    assert read(tmp_path, None, "t.xlsx", sheet="Texts") == EXPECTED


TOP = "narrative,author,text\na,b,One.\n"
NUMBERED = "narrative,author,repeat,text\na,b,1,One.\n"
BAD = {
    "no column 'author'": ("t.csv", "narrative,writer,text\na,b,c"),
    "row 3: more cells than headers": ("t.csv", TOP + "a,b,One, two"),
    "row 3: the quotation marks": ("t.csv", TOP + 'a,b,"Open\na,c,Next.'),
    "row 3: the author is empty": ("t.csv", TOP + "a,,Two."),
    "row 3: the text is empty": ("t.csv", TOP + "a,b"),
    "row 3: the author 'B' differs from 'b'": ("t.csv", TOP + "a,B,Two."),
    "row 3: row 2 has the same": ("t.csv", NUMBERED + "a,b,1.0,Two."),
    "row 3: the repeat is 'x'": ("t.csv", NUMBERED + "a,b,x,Two."),
    "two columns are called 'text'": ("t.csv", "narrative,author,text,Text\n"),
    "gives 1 texts": ("t.csv", TOP),
    "row 3: the text is over 100,000": ("t.csv", TOP + "a,b," + "x" * 200_000),
    "past the limit of 50,000": ("t.csv", TOP + "a,b,x\n" * 50_000),
    "row 1: .*one JSON object a line": ("t.jsonl", "[1]"),
    "row 1: 'text' is not text": ("t.jsonl", '{"narrative": 1, "author": 2, "text": []}'),
    "row 1: Expecting property name": ("t.json", "[{"),
    "row 2: the quotation marks": ("t.tsv", '"narrative"\t"author"\t"text"\n"a"\t"b"\t"Op"en'),
    "not a readable Parquet": ("t.parquet", TOP),
    "not a readable workbook": ("t.xlsx", TOP),
    "save the corpus as": ("t.docx", TOP),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files_name_the_row_and_the_cause(tmp_path, message):
    name, content = BAD[message]
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_a_corpus_file_is_itself_a_table(tmp_path):
    texts = [
        Text("a/b", "c", 1, True, "One.", {"by_hand": "no"}),
        Text("a", "b/c", 1, False, "Two."),
    ]
    write_corpus(tmp_path / "c.jsonl", texts)
    assert read(tmp_path, None, "c.jsonl") == read_corpus(tmp_path / "c.jsonl") == texts
    assert texts[0].id != texts[1].id


def test_written_labels_are_no_formulas_and_read_back_whole(tmp_path):
    rows = [{"author": a, "gdv": -0.5} for a in ("=1+1", "@x", "-2", "+3", "'=4", "'Tis", "007")]
    write_table(tmp_path / "t.csv", pd.DataFrame(rows))
    assert not any(line[0] in "=@-+" for line in (tmp_path / "t.csv").read_text().splitlines())
    assert plain_rows(read_table(tmp_path / "t.csv")) == rows


def test_quality():
    original, half = "a b c d e f g", "a b c d e x x x x x x x x x"
    texts = [Text("n", "own", r, True, original) for r in (1, 2)]
    texts += [Text("n", "other", r, False, half) for r in (1, 2)]
    origins = {"originals": {"n": original}, "faults": {"n/other/1": [1, 2]}}
    embedded = {"truncated": ["n/other/2"], "unknown_tokens": {"n/other/1": (7, 14)}}
    own, other = plain_rows(select(measure_quality(texts, origins, [embedded]), level="author"))
    assert (own["originals"], own["duplicates"], own["copied_share"]) == (2, 0, None)
    expected = {
        "length_ratio": 2,
        "copied_share": 0.5,
        "duplicates": 1,
        "retries": 2,
        "truncated": 1,
        "unknown_tokens": 7,
        "unknown_share": 0.25,
        "unreadable": 1,
    }
    assert expected.items() < other.items()
