"""TEI files, in the manner of ELTeC and DraCor. The texts are model-written."""

import pytest

from narrative_layers.corpus.overlap import words
from narrative_layers.errors import UserError
from shelf import all_of, read, source, write


def tei(body, author="Lee, Ann (1840-1901).", title="The Ferry : ELTeC edition", doctype=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>{doctype}
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader><fileDesc><titleStmt>
    <title type="series">Tales</title> <title>{title}</title> <author>{author}</author>
  </titleStmt></fileDesc></teiHeader>
  <text>
    <front><div type="liminal"><p>An editor's preface.</p></div></front>
    <body>{body}</body>
    <back><div type="notes"><note>An editor's note.</note></div></back>
  </text>
</TEI>"""


NOVEL = """<div type="chapter"><head>Chapter I</head><epigraph><p>A motto.</p></epigraph>
  <p>The <hi>fer</hi>ry <!-- checked --><app><rdg>sank</rdg><rdg>sunk</rdg></app>
    <note>In 1850.</note>, <ref target="#n1">[1]</ref>
    and no<lb break="no"/>
    body <choice><sic>nu</sic><corr>knew</corr></choice> why.</p>
  <p>It<pb n="2"/>was May.</p></div>"""
PLAY = """<div type="scene"><head>Scene 1</head><stage>A river.</stage>
  <sp><speaker>JACK.</speaker><l>Who rows</l><l>so late?</l></sp>
  <sp><speaker>ANN.</speaker><p>I do,<stage>rowing</stage>father.</p></sp></div>"""
PERSON = """<persName><forename>Jo</forename> <surname>Roy</surname></persName>
  <persName xml:lang="fr">Roi</persName> <idno type="wikidata">Q1</idno>"""


def test_the_markup_decides_what_is_kept_and_the_header_gives_the_labels(tmp_path):
    files = {
        "ENG1_Lee.xml": tei(NOVEL),
        "deep/er/x.xml": tei(PLAY, PERSON, "Night"),
        "a.xml": "<a/>",
    }
    found = source(write(tmp_path, files))
    assert [(text.author, text.narrative, text.text) for text in found.texts] == [
        ("Jo Roy", "Night", "Who rows so late? I do, father."),
        ("Lee, Ann", "The Ferry", "The ferry sank, and nobody knew why. It was May."),
    ]
    cuts = found.cuts[0].words
    assert (cuts["speakers"], cuts["stage_directions"], cuts["front_matter"]) == (2, 3, 3)
    assert "passed over: a.xml" in found.remarks[0]


def test_anonymous_works_are_not_by_one_author(tmp_path):
    files = {f"{name}.xml": tei(PLAY, "(Anonym)", name) for name in "ab"}
    assert [t.author for t in read(write(tmp_path, files))] == ["anonymous [a]", "anonymous [b]"]


def test_dates_stay_where_they_tell_two_authors_apart(tmp_path):
    names = ["Roy, Jo (1802-1870)", "Roy, Jo (1824-1895)"]
    files = {f"{n}.xml": tei(PLAY, name, str(n)) for n, name in enumerate(names)}
    assert [text.author for text in read(write(tmp_path, files))] == names


def test_a_word_split_at_a_line_break_is_joined(tmp_path):
    files = {f"{n}.xml": tei("<p>A ferry is<lb/>a fer-<lb/>ry.</p>", title=n) for n in "ab"}
    assert read(write(tmp_path, files))[0].text == "A ferry is a ferry."


def test_metadata_overrules_the_header(tmp_path):
    write(tmp_path, {"a.xml": tei(NOVEL), "b.xml": tei(PLAY, author="")})
    with pytest.raises(UserError, match=r"b\.xml: its header gives no author"):
        read(tmp_path)
    write(tmp_path, {"m.csv": "file,author,start\na,Ann,It was\nb,Bo,"})
    texts = read(tmp_path, metadata=str(tmp_path / "m.csv"))
    assert [text.author for text in texts] == ["Ann", "Bo"]
    assert words(all_of(texts))[:4] == ["it", "was", "may", "who"]


def test_no_entity_is_resolved(tmp_path):
    secret = write(tmp_path, {".secret": "Private words."}) / ".secret"
    doctype = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(UserError, match=r"a\.xml: it uses the entity &x;"):
        read(write(tmp_path, {"a.xml": tei("<p>See &x;</p>", doctype=doctype)}))


def test_broken_xml_names_the_line(tmp_path):
    with pytest.raises(UserError, match=r"a\.xml is not well-formed.*line 8"):
        read(write(tmp_path, {"a.xml": tei("<p>Open")}))
