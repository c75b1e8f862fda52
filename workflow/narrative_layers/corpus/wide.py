"""Tables with a row for each narrative and a column for each style."""

from collections.abc import Callable, Sequence
from statistics import median

from narrative_layers.corpus.labels import further_labels
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.sheets import MissingColumnError, Record, header_key

Row = tuple[int, dict[str, str], dict[str, str]]  # its number, cells by role, and further labels
Reader = Callable[[list[str], list[str]], list[Record]]  # takes required and optional headers
FEWEST_WORDS = 4  # in the usual cell of a column of texts
MISSING = ("NA", "#N/A")  # how R and Excel write a missing value
LEAST_SHARE = 0.25  # of the longest style's length; a shorter column may hold titles or remarks


def _is_filled(cell: str) -> bool:
    return cell.strip() not in ("", *MISSING)


def read_wide(read: Reader, styles: Sequence[str], narrative: str) -> list[Row]:
    """A record for each filled cell. Without a `narrative` column, the first column names a row."""
    keys = {header_key(style): style for style in styles}
    records = []
    for number, row in read([*keys] if narrative == "narrative" else [narrative, *keys], []):
        column = narrative if narrative in row else next(iter(row))
        label = f"row {number}" if column in keys else row[column]
        further = further_labels(row, [column, *keys])
        records += [
            (number, {"narrative": label, "author": style, "text": row[key]}, further)
            for key, style in keys.items()
            if _is_filled(row[key])
        ]
    return records


def guess_wide(
    read: Reader, header: list[str], roles: dict[str, str]
) -> tuple[list[str], str] | None:
    """The styles and the narratives' column, if the table can be nothing but a wide one.

    That takes one column of distinct labels, and two or more of texts of a similar length.
    """
    names = {header_key(name): name for name in header if name.strip()}
    is_mapped = any(roles[role] != role for role in ("author", "text"))
    if len(names) < 3 or is_mapped or names.keys() & {"author", "text"}:
        return None
    try:
        rows = [row for _, row in read([*names], [])]
    except MissingColumnError:
        return None
    lengths = {
        key: median(filled)
        for key in names
        if (filled := [len(words(row[key])) for row in rows if _is_filled(row[key])])
    }
    least = max(FEWEST_WORDS, LEAST_SHARE * max(lengths.values(), default=0))
    labels = [key for key in lengths if lengths[key] < least or key == roles["narrative"]]
    styles = [key for key in lengths if key not in labels]
    is_wide = (
        len(labels) == 1
        and len(styles) > 1
        and roles["narrative"] in (labels[0], "narrative")
        and len({row[labels[0]] for row in rows}) == len(rows)
        and all(len(words(names[key])) < lengths[key] for key in styles)  # or there is no header
        and all(row.keys() - {""} == names.keys() for row in rows)
    )
    return ([names[key] for key in styles], labels[0]) if is_wide else None
