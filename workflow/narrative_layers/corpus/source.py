"""Read the user's own texts from a folder of books or a table; `read_source` is the entry point.
Books are cleaned and cut into passages, and an evenly spaced sample of each work is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import validate_call

from narrative_layers.corpus.book import read_book
from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.folder import File, list_files
from narrative_layers.corpus.grouping import check_by, check_within
from narrative_layers.corpus.labels import clean_label, some_of
from narrative_layers.corpus.overlap import count_words
from narrative_layers.corpus.passages import cut_passages, evenly_spaced
from narrative_layers.corpus.sections import unwrapped
from narrative_layers.corpus.settings import Passages, Table
from narrative_layers.corpus.sheets import ENCODING_ADVICE
from narrative_layers.corpus.table import read_texts
from narrative_layers.corpus.tei import read_headers, read_tei
from narrative_layers.corpus.typography import unify
from narrative_layers.errors import UserError
from narrative_layers.files import decoded_pieces
from narrative_layers.formats.corpus import FACTORS, Text, with_group
from narrative_layers.limits import MAX_TEXT_CHARACTERS, MAX_TEXTS

# File sizes give a lower bound on the number of passages, so a huge folder is refused unread. No
# script averages this many bytes a word, so a folder that would fit is never refused.
_MOST_BYTES_A_WORD = 20


@dataclass
class Source:
    texts: list[Text] = field(default_factory=list)
    cuts: list[Cuts] = field(default_factory=list)  # what cleaning removed from each file
    remarks: list[str] = field(default_factory=list)  # whole sentences


@validate_call  # turns the plain dicts that a job passes into a Table and Passages
def read_source(
    path: Path,
    table: Table,
    passages: Passages | None,
    files: str | None,
    metadata: str | None,
    by: str | None,
    within: str | None,
) -> Source:
    """With no `passages`, a table's texts stay whole. A folder needs them."""
    source, by = Source(), by or ""
    if path.is_dir():
        assert passages
        listed = list_files(path, files, metadata, table.encoding)
        chosen = _read_folder(path, *listed, table.encoding, passages, by, source)
        source.texts = _within_limits(path, chosen)
    else:
        texts = read_texts(path, table, by, will_be_cut=bool(passages))
        source.texts = _within_limits(path, _cut_table(texts, passages) if passages else texts)
        source.cuts = [Cuts(path.name, words_kept=sum(count_words(t.text) for t in texts))]
    if by:
        source.remarks += check_by(by, source.texts)
    if within:
        source.texts = [replace(t, within=t.labels.get(within, "")) for t in source.texts]
        check_within(within, source.texts)
    return source


def _too_many(path: Path) -> UserError:
    return UserError(
        f"{path} gives over {MAX_TEXTS:,} passages. Lower passages.per_work, or use a sample."
    )


def _within_limits(path: Path, texts: Iterable[Text]) -> list[Text]:
    kept = []
    for text in texts:
        if len(text.text) > MAX_TEXT_CHARACTERS:
            raise UserError(
                f"{path}: a passage of {text.narrative} by {text.author} is over "
                f"{MAX_TEXT_CHARACTERS:,} characters. Check that the work is text."
            )
        kept.append(text)
        if len(kept) > MAX_TEXTS:
            raise _too_many(path)
    if len(kept) < 2:
        raise UserError(f"{path} gives {len(kept)} texts. A study needs two.")
    return kept


def _cut_table(texts: list[Text], settings: Passages) -> Iterator[Text]:
    """Each row is a work. The passages of a narrative and author are numbered through its rows."""
    repeats: Counter[tuple[str, str, str]] = Counter()
    for text in texts:
        passages = cut_passages([text.text], settings.words)
        for passage, _ in evenly_spaced(passages, settings.per_work):
            repeats[place := (text.narrative, text.author, text.group)] += 1
            yield replace(text, repeat=repeats[place], text=passage)


def _works(files: list[File], by: str) -> dict[tuple[str, str, str], list[File]]:
    """The files of each author, narrative and group, in the order of those labels."""
    works = defaultdict(list)
    spellings: dict[tuple[str, str], str] = {}
    headers = read_headers([file.path for file in files if file.is_tei])
    for file in files:
        labels = headers.get(file.path, {}) | file.labels
        if missing := [factor for factor in FACTORS if factor not in labels]:
            raise UserError(
                f"{file.path}: its header gives no {missing[0].replace('narrative', 'title')}. "
                f"Add a column {missing[0]} to a table, and name that in the setting metadata."
            )
        try:
            narrative, author = (clean_label(labels[f], f, spellings) for f in FACTORS)
        except ValueError as error:
            raise UserError(f"{str(file.path)!r}: {error}.") from None
        works[author, narrative, file.labels.get(by, "")].append(file)
    return dict(sorted(works.items()))


def _read_file(file: File, author: str, encoding: str, settings: Passages, cuts: Cuts) -> list[str]:
    """All of its passages."""
    try:
        if file.is_tei:
            stretches = read_tei(file.path, file.bounds, cuts)
        else:
            book = "".join(decoded_pieces(file.path, encoding, ENCODING_ADVICE))
            stretches = read_book(book, author, file.bounds, cuts)
    except ValueError as error:
        raise UserError(f"{file.path}: {error}.") from None
    edit = str if settings.keep_typography else unify
    passages = cut_passages([unwrapped(edit("\n".join(s))) for s in stretches], settings.words)
    cuts.words_kept = sum(length for _, length in passages)
    if not cuts.words_kept:
        raise UserError(
            f"{file.path} holds no text besides headings, notes and licence. Remove it."
        )
    return [passage for passage, _ in passages]


def _read_folder(
    path: Path,
    files: list[File],
    passed_over: list[str],
    encoding: str,
    settings: Passages,
    by: str,
    source: Source,
) -> Iterator[Text]:
    """The chosen passages, a work at a time. The cuts and remarks are added to `source`."""
    works, wanted = _works(files, by), settings.per_work
    # Most of a TEI file may be markup, so its size says nothing of its words.
    sizes = (sum(file.size for file in work if not file.is_tei) for work in works.values())
    passage_bytes = _MOST_BYTES_A_WORD * settings.words
    if sum(min(wanted, size // passage_bytes) for size in sizes) > MAX_TEXTS:
        raise _too_many(path)
    short, joined = [], []
    for (author, narrative, group), work in works.items():
        name, labelled = with_group(f"{narrative}/{author}", group), []
        for file in work:
            source.cuts.append(cuts := Cuts(file.name))
            passages = _read_file(file, author, encoding, settings, cuts)
            labels = {key: label for key, label in file.labels.items() if key not in FACTORS}
            labelled += [(passage, labels) for passage in passages]
        if len(labelled) < wanted:
            short.append(f"{name} ({len(labelled)})")
        if len(work) > 1:
            joined.append(f"{name} ({len(work)})")
        for repeat, (passage, labels) in enumerate(evenly_spaced(labelled, wanted), 1):
            yield Text(narrative, author, repeat, False, passage, labels, group)
    authors = Counter(narrative for _, narrative in dict.fromkeys(key[:2] for key in works))
    remarks = {
        "These files were passed over": passed_over,
        "These works are joined from several files with one author and title": joined,
        f"These works are too short for {wanted} passages": short,
        "Each of these titles is one narrative, told by several authors": [
            title for title, count in authors.items() if count > 1
        ],
    }
    source.remarks = [
        f"{remark}: {some_of(names, 5)}." for remark, names in remarks.items() if names
    ]
