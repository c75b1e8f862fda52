"""Whatever the text, the readers and the cleaning of replies end, and keep its words in order."""

import csv
import json
import signal
from contextlib import contextmanager
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from narrative_layers.corpus.book import read_book
from narrative_layers.corpus.bounds import Bounds
from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.doubts import find_doubts
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.passages import cut_passages
from narrative_layers.corpus.settings import Table
from narrative_layers.corpus.table import read_texts
from narrative_layers.corpus.tei import read_tei
from narrative_layers.corpus.typography import unify
from narrative_layers.files import tidy
from narrative_layers.formats.corpus import Text
from narrative_layers.rewrite.cleaning import extract
from narrative_layers.rewrite.format1 import are_mere_remarks
from shelf import edition

WORDS = ["ferry", "Lee", "JACK.", "don't", "café", "渡", "I", "12", "Chapter", "NOTES", "Note:"]
MARKS = [*"'\"“”«»[]()*.,!?:—", "--", "**", "[1]", "...", "\\", "[Footnote"]
BREAKS = ["\n", "\n\n", "\n\n\n\n", "\n   ", "\f", "\t"]
# Each word has spaces around it, so that no cut or change of marks can make a new word.
PIECES = [*(f" {word} " for word in WORDS), *(f"{mark} " for mark in MARKS), *MARKS[:-1], *BREAKS]
texts = st.lists(st.sampled_from(PIECES), max_size=120).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def are_in_order(kept, text):
    remaining = iter(words(text))
    return all(word in remaining for word in words(kept))


def kept_of(stretches):
    return " ".join(paragraph for stretch in stretches for paragraph in stretch)


@seeded
@given(texts, st.sampled_from([str, edition, ("\nJACK. No.\n" * 30).__add__]))
def test_a_book_keeps_its_words_in_order_and_accounts_for_the_rest(text, dress):
    book, cuts = dress(text), Cuts()
    kept = kept_of(read_book(book, "Lee", Bounds(), cuts))
    assert are_in_order(kept, book)
    assert len(words(kept)) + cuts.words.total() == len(words(book))


@seeded
@given(st.lists(st.tuples(st.sampled_from(["p", "l", "note", "stage", "div"]), texts), max_size=5))
def test_tei_keeps_the_words_of_its_text(tmp_path_factory, elements):
    path, cuts = tmp_path_factory.getbasetemp() / "any.xml", Cuts()
    body = "".join(f"<{tag}>{escape(text.replace('\f', ''))}</{tag}>" for tag, text in elements)
    path.write_text(f"<TEI><text><body>{body}</body></text></TEI>", encoding="utf-8")
    wanted = " ".join(text for tag, text in elements if tag not in ("note", "stage"))
    assert words(kept_of(read_tei(path, Bounds(), cuts))) == words(wanted)


@seeded
@given(texts, st.sampled_from([".csv", ".json"]))
def test_a_table_gives_back_its_text(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    rows = [{"narrative": "a", "author": author, "text": f"x{text}"} for author in "bc"]
    with path.open("w", encoding="utf-8", newline="") as file:
        if suffix == ".json":
            json.dump(rows, file)
        else:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([rows[0], *map(dict.values, rows)])
    read = read_texts(path, Table(), by="", will_be_cut=False)
    assert [each.text for each in read] == [tidy(f"x{text}")] * 2


@seeded
@given(texts, st.integers(5, 30))
def test_typography_and_passages_keep_every_word(text, size):
    assert words(unify(text)) == words(text)
    assert words(" ".join(passage for passage, _ in cut_passages([text], size))) == words(text)


@seeded
@given(texts)
def test_a_reply_keeps_its_words_in_order(text):
    assert are_in_order(extract(text, "Ann Lee").text, text)


@contextmanager
def ending():
    """Linear work on the texts below takes a second or two. Quadratic work takes many minutes."""

    def give_up(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 60)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


@pytest.mark.parametrize(
    "motif", ["I don't know. ", " ", "*", "*a ", "[A ", "a\n", "style ", "'a "]
)
def test_a_long_run_of_one_motif_does_not_hang(motif):
    text = f"'Well, {motif * (150_000 // len(motif))} so."
    with ending():
        assert words(unify(text)) == words(text)
        assert words(extract(text, "Ann Lee").text) == words(text)
        assert words(kept_of(read_book(text, "Lee", Bounds(), Cuts()))) == words(text)
        assert not are_mere_remarks(text, "", "A story.", "A story.")
        assert find_doubts([Text("a", "b", 1, False, text)]) == []
