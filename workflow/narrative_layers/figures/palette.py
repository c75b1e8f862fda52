"""Colours and shapes, shared by the figures and the report."""

import colorsys
from itertools import cycle

import pandas as pd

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


def authors_of_works(texts: pd.DataFrame) -> dict[str, str]:
    """Each work's author, with an author's works together. A shared work goes to its first."""
    works = texts.drop_duplicates("narrative")
    place = {author: index for index, author in enumerate(texts["author"].unique())}
    pairs = zip(works["narrative"], works["author"], strict=True)
    return dict(sorted(pairs, key=lambda pair: place[pair[1]]))


def class_styles(texts: pd.DataFrame, factor: str, *, as_works: bool) -> dict[str, tuple[str, int]]:
    """By label. A work has its author's colour, and a shape of its own within that colour."""
    if not as_works:
        return {label: colour_and_shape(i) for i, label in enumerate(texts[factor].unique())}
    of_authors = class_styles(texts, "author", as_works=False)
    shapes = {author: cycle(range(10)) for author in of_authors}
    return {w: (of_authors[by][0], next(shapes[by])) for w, by in authors_of_works(texts).items()}
