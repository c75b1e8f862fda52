"""The texts of a folder of books, or of a table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from narrative_layers.corpus.book import stretches_of, unwrapped
from narrative_layers.corpus.folder import Work, list_works, some_of
from narrative_layers.corpus.passages import choose_passages
from narrative_layers.corpus.settings import PassageSettings, TableSettings
from narrative_layers.corpus.table import clean_label, read_texts
from narrative_layers.corpus.typography import unify
from narrative_layers.errors import UserError
from narrative_layers.files import read_text
from narrative_layers.formats.corpus import Text
from narrative_layers.limits import MAX_TEXT_CHARACTERS, MAX_TEXTS

_MOST_BYTES_A_WORD = 20  # generous in any script, so that a count made from sizes is too low


def read_source(path: Path, table: TableSettings, passages: PassageSettings | None) -> list[Text]:
    """With no `passages`, a table's texts stay whole. A folder needs them."""
    if path.is_dir():
        assert passages
        return _within_limits(path, _read_folder(path, passages))
    texts = read_texts(path, **table, will_be_cut=bool(passages))
    return _within_limits(path, _cut_table(texts, passages) if passages else texts)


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


def _cut_table(texts: list[Text], settings: PassageSettings) -> Iterator[Text]:
    """Each row is a work. The passages of a narrative and author are numbered through its rows."""
    cells: Counter[tuple[str, str]] = Counter()
    for text in texts:
        for passage in choose_passages([text.text], settings["words"], settings["per_work"]):
            cells[text.narrative, text.author] += 1
            yield replace(text, repeat=cells[text.narrative, text.author], text=passage)


def _labelled(works: list[Work]) -> dict[tuple[str, str], Path]:
    """Each work's file, by its narrative and author."""
    paths: dict[tuple[str, str], Path] = {}
    spellings: dict[tuple[str, str], str] = {}
    for work in works:
        try:
            narrative = clean_label(work.title, "title", spellings)
            author = clean_label(work.author, "author", spellings)
        except ValueError as error:
            raise UserError(f"{str(work.path)!r}: {error}.") from None
        if (twin := paths.setdefault((narrative, author), work.path)) != work.path:
            raise UserError(f"{twin} and {work.path} have the same author and title. Remove one.")
    return paths


def _read_book(path: Path, author: str, settings: PassageSettings) -> list[str]:
    edit = str if settings["keep_typography"] else unify
    paragraphs = stretches_of(read_text(path), author)
    stretches = [unwrapped("\n".join(map(edit, stretch))) for stretch in paragraphs]
    if not stretches:
        raise UserError(f"{path} holds no text besides headings and licence. Remove it.")
    return choose_passages(stretches, settings["words"], settings["per_work"])


def _read_folder(folder: Path, settings: PassageSettings) -> Iterator[Text]:
    works, others = list_works(folder)
    passage_bytes, wanted = _MOST_BYTES_A_WORD * settings["words"], settings["per_work"]
    if sum(min(wanted, work.size // passage_bytes) for work in works) > MAX_TEXTS:
        raise _too_many(folder)
    short: list[str] = []
    tellers: Counter[str] = Counter()
    for (narrative, author), path in _labelled(works).items():
        passages = _read_book(path, author, settings)
        tellers[narrative] += 1
        if len(passages) < wanted:
            short.append(f"{path.relative_to(folder)} ({len(passages)})")
        yield from (Text(narrative, author, n, False, text) for n, text in enumerate(passages, 1))
    remarks = {
        "Not read, since they are not .txt": [str(path.relative_to(folder)) for path in others],
        f"Too short for {wanted} passages": short,
        "Each of these titles is one narrative, told by several authors": [
            title for title, count in tellers.items() if count > 1
        ],
    }
    for remark, names in remarks.items():
        if names:
            print(f"{remark}: {some_of(names)}.")
