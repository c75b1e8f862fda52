"""Model-written prose to make books of, and a way to read a folder of them."""

import textwrap
from pathlib import Path

from narrative_layers.corpus.source import read_source
from narrative_layers.formats.corpus import Text
from narrative_layers.validation import validate

SENTENCES = [f"On day {n} the old ferry took Mr. Gray over the river." for n in range(200)]
PROSE = " ".join(SENTENCES)
PARAGRAPHS = [" ".join(SENTENCES[i : i + 5]) for i in range(0, 200, 5)]
OTHERS = "These words are by someone else, who admires Lee and says so at length. " * 8


def wrapped(paragraphs):
    return "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs)


def edition(text, author="Ann Lee"):
    """As Project Gutenberg distributes a book."""
    licence = wrapped(["This file comes from Project Gutenberg, on these terms. " * 8] * 9)
    return (
        f"Title: The Ferry\n\nAuthor: {author}\n\n{licence}\n\n"
        f"*** START OF THE PROJECT GUTENBERG EBOOK THE\nFERRY ***\n{text}\n\n"
        f"*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nTERMS\n\n{licence}\n"
    )


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def source(path, **config):
    settings = validate({"corpus": str(path), **config}).reading(str(path))
    return read_source(Path(settings.pop("source")), **settings)


def read(path, **config):
    return source(path, **config).texts


def as_texts(wordings, narratives=None):
    places = enumerate(zip(wordings, narratives or "n" * len(wordings), strict=True))
    return [Text(narrative, "a", repeat, False, text) for repeat, (text, narrative) in places]


def all_of(texts):
    return " ".join(text.text for text in texts)
