"""The setting `files`: a pattern such as {author}/{narrative}.txt, which labels files by path."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

_FIELD = r"\{([A-Za-z]\w*)\}|\*"

Labels = dict[str, str]


def check_pattern(pattern: str) -> str:
    literal = re.sub(_FIELD, "\0", pattern)
    if "{" in literal or "}" in literal:
        raise ValueError(
            "name each field with letters, digits and _, as in {author}/{narrative}.txt"
        )
    if "\0\0" in literal:
        raise ValueError("put a character such as _ or / between any two fields or stars")
    if pattern.startswith("/") or {".", ".."} & set(pattern.split("/")):
        raise ValueError("give the paths from inside the folder, as in {author}/{narrative}.txt")
    return pattern


def _as_regex(pattern: str, quantifier: str) -> re.Pattern[str]:
    parts, seen, position = [], set(), 0
    for field in re.finditer(_FIELD, pattern):
        name = field[1]
        capture = f"(?P={name})" if name in seen else f"(?P<{name}>[^/]{quantifier})"
        parts += [re.escape(pattern[position : field.start()]), capture if name else "[^/]*"]
        seen.add(name)
        position = field.end()
    return re.compile("".join([*parts, re.escape(pattern[position:])]), re.IGNORECASE)


def match_paths(pattern: str, paths: Collection[str]) -> dict[str, Labels]:
    """The fields of each path that fits.

    {narrative}-{author} can divide "e-mail-lee" at its first hyphen or its last. All paths are
    divided alike, in the way that keeps the most files apart, and then gives the fewest authors.
    """

    def cost(matched: dict[str, Labels]) -> tuple[int, int, int]:
        rows = [tuple(fields.items()) for fields in matched.values()]
        labels = {label for row in rows for label in row if label[0].casefold() != "narrative"}
        return -len(set(rows)), len(labels), -sum(len(value) for row in rows for _, value in row)

    shortest_or_longest = (_as_regex(pattern, quantifier) for quantifier in ("+?", "+"))
    ways = (
        {path: found.groupdict() for path in paths if (found := regex.fullmatch(path))}
        for regex in shortest_or_longest
    )
    return min(ways, key=cost)


def suggest_pattern(paths: Collection[str]) -> str:
    """A pattern for the commonest kind of path."""
    shapes = Counter((path.count("/"), PurePosixPath(path).suffix) for path in paths)
    [((depth, suffix), _)] = shapes.most_common(1)
    typical = [
        PurePosixPath(path) for path in paths if path.count("/") == depth and path.endswith(suffix)
    ]
    separator = next(
        (s for s in (" - ", "_", "-", ".", " ") if all(s in p.stem for p in typical)), ""
    )
    if not depth:
        return f"{{author}}{separator or '_'}{{narrative}}{suffix}"
    # If a folder's files all end alike, that ending is not part of their titles.
    endings = {(p.parent, p.stem.rpartition(separator)[2]) for p in typical} if separator else set()
    has_ending = len(typical) > len(endings) == len({path.parent for path in typical})
    return f"{'*/' * (depth - 1)}{{author}}/{{narrative}}{f'{separator}*' * has_ending}{suffix}"
