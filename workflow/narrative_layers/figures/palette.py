"""Colours and shapes, shared by the figures and the report."""

import colorsys
from collections import Counter
from collections.abc import Sequence

# Paul Tol's "muted" scheme for colour-blind readers, and black. Its palest colours are replaced,
# so that each has a contrast of 3:1 on white. Shapes differ as well.
COLOURS = (
    *("#332288", "#CC6677", "#117733", "#CC7A00", "#3391D4"),
    *("#882255", "#2A9D8F", "#85851F", "#AA4499", "#000000"),
    # Each of these is as far from all before it as that contrast allows.
    *("#CC0000", "#6644DD", "#00AA00", "#775533", "#AA77EE"),
    *("#226688", "#EE55BB", "#443300", "#770099", "#004455"),
)
FACTOR_COLOURS = {"narrative": "#0072B2", "author": "#D55E00"}


def colour_and_shape(index: int) -> tuple[str, int]:
    """Each class has its own colour. Past twenty they grow alike, and the shapes must help."""
    shape = (index + 3 * (index // 10)) % 10
    if index < len(COLOURS):
        return COLOURS[index], shape
    # Steps of the golden angle never return to a hue.
    channels = colorsys.hls_to_rgb(index * 0.381966 % 1, 0.22 + 0.05 * (index % 3), 0.75)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels), shape


def works_by_author(works: Sequence[str], authors: Sequence[str]) -> dict[str, str]:
    """Each work's author, with an author's works together. A shared work goes to its first."""
    first: dict[str, str] = {}
    for work, author in zip(works, authors, strict=True):
        first.setdefault(work, author)
    place = {author: index for index, author in enumerate(dict.fromkeys(authors))}
    return dict(sorted(first.items(), key=lambda item: place[item[1]]))


def styles_of_works(works: Sequence[str], authors: Sequence[str]) -> dict[str, tuple[str, int]]:
    """A work has its author's colour, and a shape of its own within that colour."""
    colours = {name: colour_and_shape(i)[0] for i, name in enumerate(dict.fromkeys(authors))}
    used: Counter[str] = Counter()
    styles = {}
    for work, author in works_by_author(works, authors).items():
        styles[work] = colours[author], used[colours[author]] % 10
        used[colours[author]] += 1
    return styles
